#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Kill recorders at random moments, and hold their files against what they had acknowledged.

usage: snapshot-kills.py PERF WORKLOAD KILLS

Each recorder has the same -o in the current folder, so it also recovers its predecessors, and
may be killed at that too. Prints one line of counts, and fails if anything is lost or doubled.
"""
import collections
import os
import random
import re
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

# Far fewer than the stores that one user may leave.
RECOVER_EVERY = 10


def run_and_kill(perf, target, number, dice):
    """Returns the labels that were acknowledged, and the request under way at the kill."""
    (ctl_in, ctl), (ack, ack_out) = os.pipe(), os.pipe()
    recorder = subprocess.Popen(
        [perf, "record", "-e", "cpu-clock", "-F", "10000", "--no-bpf-event", "-p", str(target),
         "--snapshot-queue=3", "--snapshot-window=20ms", f"--control=fd:{ctl_in},{ack_out}"],
        pass_fds=(ctl_in, ack_out), stderr=subprocess.DEVNULL)
    os.close(ctl_in)
    os.close(ack_out)
    acked, under_way = [], "start"
    # One in ten is killed as it starts.
    if dice.random() < 0.9:
        os.write(ctl, b"ping\n")
        assert os.read(ack, 4096).startswith(b"ack"), "the recorder did not start"
        under_way = "nothing"
    deadline = time.monotonic() + dice.uniform(0, 0.03)

    while under_way == "nothing" and time.monotonic() < deadline:
        time.sleep(dice.uniform(0, 0.002))
        label = f"{number}-{len(acked)}"
        verb = "dump" if acked and dice.random() < 0.3 else "snapshot"
        os.write(ctl, f"snapshot {label}\n".encode() if verb == "snapshot" else b"dump\n")
        if not select.select([ack], [], [], max(deadline - time.monotonic(), 0))[0]:
            under_way = verb
        elif os.read(ack, 4096).startswith(b"ack") and verb == "snapshot":
            acked.append(label)
    time.sleep(max(deadline - time.monotonic(), 0))
    recorder.send_signal(signal.SIGKILL)
    assert recorder.wait() == -signal.SIGKILL, "the recorder ended by itself"
    if under_way == "snapshot" and os.read(ack, 4096).startswith(b"ack"):
        acked.append(label)
    os.close(ctl)
    os.close(ack)
    return acked, under_way


def recover(perf, dice):
    """A first attempt is killed too."""
    command = [perf, "snapshot", "recover", "-o", "perf.data"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as first:
        time.sleep(dice.uniform(0, 0.02))
        first.kill()
    done = subprocess.run(command, capture_output=True, text=True)
    assert not done.returncode, done.stderr


def main(perf, workload, kills):
    dice, acked, moments = random.Random(1), [], collections.Counter()
    with subprocess.Popen([workload, "spin", "3000"], stdout=subprocess.DEVNULL) as target:
        try:
            for number in range(int(kills)):
                labels, under_way = run_and_kill(perf, target.pid, number, dice)
                acked += labels
                moments[under_way] += 1
                if number % RECOVER_EVERY == 0:
                    recover(perf, dice)
        finally:
            target.kill()
    recover(perf, dice)

    # A name is perf.data.TIME.ID.LABEL. A window is known by its header, which has its time
    # and the pid. A busy machine may give a pid to two of the recorders.
    files = list(Path().glob("perf.data.*"))
    windows = [path for path in files if path.suffix == ".recovered"]
    written = collections.Counter(path.suffix[1:] for path in files if path not in windows)
    written.update(re.findall(rb"time = [\d.]+, trigger = died[^\0]*", path.read_bytes())[-1]
                   for path in windows)
    lost = [label for label in acked if not written[label]]
    doubled = [label for label, count in written.items() if count > 1]
    print(f"acknowledged={len(acked)} windows={len(windows)} lost={len(lost)}",
          f"doubled={len(doubled)}", *(f"during_{what}={moments[what]}" for what in moments))
    return f"lost {lost}, doubled {doubled}" if lost or doubled else None


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
