# SPDX-License-Identifier: GPL-2.0
"""Reads the reports of a sanitized perf, and picks out those that involve our files.

An error involves a file if any frame of its stacks is in it. A leak does if the file's code
allocated the memory, or called the constructor that did: perf itself leaks here and there.
"""
import functools
import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
START = re.compile(r"^(?=.*runtime error: |==\d+==ERROR: |(?:Direct|Indirect) leak of )", re.M)
# Only perf itself is sanitized, but tests run copies of it under other names.
FRAME = re.compile(r"^( +#\d+) 0x\w+ +\((?![^\n]*\.so\b)[^\n]*\+(0x\w+)\).*$", re.M)
SOURCE = re.compile(r"/linux/(tools/\S+):\d+")
# Enough frames to get from calloc() through perf_session__new() to its caller.
LEAK_DEPTH = 6
# What stock perf does too, and our code only leads to. Each matches from the report's start.
UPSTREAM_FAULTS = [
    # bsearch() in an empty array.
    r"util/maps.c:.* null pointer passed as argument 2.*\n +#0 maps__find ",
    # A compressed record has no padding, so the next one is misaligned.
    r"util/(session|tool).c:.* misaligned address .* 'union perf_event'",
]


def our_files():
    command = ["git", "-c", f"safe.directory={ROOT}", "-C", ROOT, "ls-files", "--cached",
               "--others", "--exclude-standard", "tools"]
    return set(subprocess.check_output(command, text=True).splitlines())


class Reports:
    """The folder in which the processes of one build's perf leave their reports."""

    def __init__(self, build):
        self.folder = build / "reports"
        self.ours = our_files()
        # perf's processes leave addresses as they are: to look them up would stall a recorder.
        self.addr2line = subprocess.Popen(["addr2line", "-fpe", build / "bin/perf"], text=True,
                                          stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.take()

    @functools.cache
    def locate(self, address):
        print(address, file=self.addr2line.stdin, flush=True)
        function, _, place = self.addr2line.stdout.readline().strip().partition(" at ")
        return f"{function} {os.path.normpath(place)}"

    def take(self):
        """Each report since the last call, with its stacks in words."""
        reports = []
        for path in sorted(self.folder.iterdir()):
            reports += START.split(path.read_text(errors="replace"))
            path.unlink()
        return [FRAME.sub(lambda frame: f"{frame[1]} {self.locate(frame[2])}", report)
                for report in reports]

    def is_ours(self, report):
        # An indirect leak is one that a direct leak points to, which is judged by itself.
        if any(re.match(fault, report) for fault in ["Indirect leak", *UPSTREAM_FAULTS]):
            return False
        if report.startswith("Direct leak"):
            report = "".join(report.splitlines(keepends=True)[1:1 + LEAK_DEPTH])
        return not self.ours.isdisjoint(SOURCE.findall(report))

    def take_ours(self):
        return "".join(dict.fromkeys(filter(self.is_ours, self.take())))
