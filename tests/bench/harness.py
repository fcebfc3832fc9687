# SPDX-License-Identifier: GPL-2.0
"""What the benchmarks share."""
import os
import subprocess
import tempfile
import time
from pathlib import Path

MB = 1 << 20
BUILD = Path(os.environ["BUILD"]).resolve()
OURS, STOCK, PROGRAMS = BUILD / "bin/perf", BUILD / "stock/bin/perf", BUILD / "tests"
benchmarks, missed = [], []
# So that what killed recorders leave goes at the exit.
STORES = tempfile.TemporaryDirectory(dir="/dev/shm")
os.environ["PERF_SNAPSHOT_STORE"] = STORES.name


def benchmark(title):
    def register(function):
        name = function.__name__.removeprefix("bench_")
        benchmarks.append((f"{function.__module__}/{name}", title, function))
    return register


def show(what, value):
    print(f"  {what:66} {value}", flush=True)


def target(what, value, limit, text=None):
    if value > limit:
        missed.append(what)
    show(what, f"{text or f'{value:.2f}':12} {'ok' if value <= limit else 'MISSED'}")


def output(*command, **options):
    return subprocess.run([*map(str, command)], check=True, stdout=subprocess.PIPE, text=True,
                          **options).stdout


def cost(*command):
    """Its wall time in seconds and its peak RSS in MB, with its output thrown away."""
    start = time.monotonic()
    # A child of ours would start out with our own RSS.
    subprocess.run(["time", "-f%M", "-o", "rss", *map(str, command)], check=True,
                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.monotonic() - start, int(Path("rss").read_text()) / 1024
