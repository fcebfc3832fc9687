#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Measure our perf beside stock. Documentation/benchmarks.md has the method.

usage: BUILD=DIR run.py [REGEX]
"""
import contextlib
import importlib
import os
import re
import sys
import tempfile

import harness

FEATURES = ("snapshot", "unattended", "batch", "gate", "latency", "switch_in", "wall",
            "wall_cost", "leader", "unwind", "export", "explain", "slow_batch", "sweep")


def main(pattern=""):
    if os.geteuid():
        sys.exit("the benchmarks record all CPUs: run them as root")
    for feature in FEATURES:
        importlib.import_module(feature)
    chosen = [entry for entry in harness.benchmarks if re.search(pattern, entry[0])]
    if not chosen:
        sys.exit(f"no benchmark's name matches '{pattern}'")
    for name, title, bench in chosen:
        print(f"{name}: {title}", flush=True)
        with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
            os.environ["HOME"] = scratch
            bench()
    print(f"{len(harness.missed)} targets missed")
    return bool(harness.missed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
