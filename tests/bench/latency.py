# SPDX-License-Identifier: GPL-2.0
"""Latency."""
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from harness import MB, OURS, PROGRAMS, STOCK, benchmark, cost, output, show, target

SCHEDULE = Path(__file__).resolve().parent.parent / "sim/schedule.py"


def simulate(cpus, seconds, *options):
    output(sys.executable, SCHEDULE, "perf.data", "--cpus", cpus, "--seconds", seconds, *options)
    return int(re.search(r"SAMPLE events: *(\d+)", output(STOCK, "report", "--stats"))[1])


@benchmark("perf report --latency to stock's plain report")
def bench_time():
    for name, cpus, seconds, *options in (
            ("4 CPUs", 4, 110, "--binary", STOCK), ("256 CPUs", 256, 3.1, "--binary", STOCK),
            ("4 CPUs, switches", 4, 110, "--binary", STOCK, "--switches"),
            ("4 CPUs, no symbols", 4, 110)):
        samples = simulate(cpus, seconds, *options)
        pairs = [(cost(STOCK, "report", "--stdio")[0],
                  cost(OURS, "report", "--stdio", "--latency")[0]) for _ in range(15)]
        stock, ours = map(min, zip(*pairs))
        show(f"{name}, {samples} samples: stock, ours", f"{stock:.2f} s, {ours:.2f} s")
        target(f"{name}: ours to stock's (at most 1.15)", ours / stock, 1.15)


def peak_heap(*command):
    """In MB. perf maps the file that it reads, so its RSS would count that."""
    peak, process = 0, subprocess.Popen(command, stdout=subprocess.DEVNULL,
                                        stderr=subprocess.DEVNULL)
    while process.poll() is None:
        found = re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
        peak = max(peak, int(found[1]) if found else 0)
        time.sleep(0.005)
    return peak * 1024 / MB


@benchmark("Anonymous memory of the report, on 16 CPUs with 15% lost")
def bench_memory():
    peaks = []
    for seconds in (5, 50):
        samples = simulate(16, seconds, "--lost", 15, "--switches")
        peaks.append(peak_heap(OURS, "report", "--stdio", "--latency"))
        show(f"{samples} samples: stock, ours",
             f"{peak_heap(STOCK, 'report', '--stdio'):.1f} MB, {peaks[-1]:.1f} MB")
    target("ten times as long, to the short one (at most 1.05)", peaks[1] / peaks[0], 1.05)


def file_size(perf, *options):
    output(perf, "record", "-q", "-o", "perf.data", "-a", *options, "--", "sleep", 3)
    return os.path.getsize("perf.data")


@benchmark("File size with -a, beside perf bench sched pipe and busy CPUs")
def bench_size():
    load = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for command in
            [[STOCK, "bench", "sched", "pipe", "-T", "-l", "1000000000"]] +
            [[PROGRAMS / "alpha", "spin", "900"]] * (len(os.sched_getaffinity(0)) - 1)]
    try:
        target("--latency to stock's plain file (at most 1.02)",
               median(file_size(OURS, "--latency") / file_size(STOCK) for _ in range(3)), 1.02)
        plain = file_size(STOCK)
        for mode in ("idle", "switches"):
            size = file_size(OURS, f"--latency={mode}")
            show(f"--latency={mode}, likewise", f"{size / plain:.2f}")
    finally:
        for process in load:
            process.kill()
            process.wait()
