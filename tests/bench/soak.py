#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Keep an unattended recorder busy, and see that it does not grow.

usage: BUILD=DIR soak.py MINUTES
"""
import itertools
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import MB, missed, show, target
from snapshot import WORK, ours

FILES = 5
OPTIONS = ("--snapshot-window=1s", "--snapshot-after=100ms", "--snapshot-queue=4",
           f"--switch-max-files={FILES}", "--snapshot-dump=idle", "--snapshot-min-interval=2s",
           "--snapshot-on-pressure=cpu:40", "--snapshot-on-event=sched:sched_process_exec",
           "--filter", 'filename == "/bin/true"')


def deploy(folder):
    """The workload, under a new path and with a new build id."""
    program = Path(folder) / "app"
    program.write_bytes(re.sub(rb"(?s)(?<=\x03\0\0\0GNU\0).{20}", lambda _: os.urandom(20),
                               WORK.read_bytes()))
    program.chmod(0o755)
    return program


def cycle(recorder, number):
    with tempfile.TemporaryDirectory() as folder:
        program = deploy(folder)
        for args in (("churn", "300"), ("spin", "0.3")):
            subprocess.run([program, *args], check=True, stdout=subprocess.DEVNULL)
    recorder.ask("take", f"cycle {number}")
    recorder.signal()
    recorder.ask("list")
    # In between, the full queue writes its oldest.
    if number % 4 == 0:
        recorder.ask("dump")


def measure(recorder):
    return {
        "RSS in MB": recorder.rss() / MB,
        "open files": recorder.fds(),
        "files on disk, with the cache": sum(len(names) for *_, names in os.walk(recorder.path)),
    }


def main(minutes):
    if os.geteuid():
        sys.exit("the soak records all CPUs: run it as root")
    marks = []
    with ours(*OPTIONS) as recorder:
        end = time.monotonic() + float(minutes) * 60
        for number in itertools.count(1):
            cycle(recorder, number)
            # At the same point each time: with the queue just written.
            if number % 4 == 0:
                marks.append(measure(recorder))
                if time.monotonic() > end and len(marks) >= 4:
                    break
        status = recorder.status()

    show("cycles of 300 processes and a new binary", number)
    for key in ("taken", "written", "queued", "rotated", "suppressed", "lost_ring"):
        show(key, status[key])
    target("snapshots that are neither written nor queued (none)",
           status["taken"] - status["written"] - status["queued"], 0)
    target("failed writes and refused takes (none)", status["write_errors"] + status["refused"], 0)
    quarter = len(marks) // 4
    for what, limit in zip(marks[0], (1.05, 1.05, 1.2)):
        early, late = (statistics.median(mark[what] for mark in part)
                       for part in (marks[quarter:2 * quarter], marks[-quarter:]))
        show(f"{what}: second quarter, last quarter", f"{early:.1f}, {late:.1f}")
        target(f"{what}: late to early (at most {limit})", late / early, limit)
    print(f"{len(missed)} targets missed")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 2 else __doc__)
