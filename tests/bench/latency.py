# SPDX-License-Identifier: GPL-2.0
"""Latency."""
import os
import re
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean, median

from harness import MB, OURS, PROGRAMS, STOCK, benchmark, cost, output, show, target

SCHEDULE = Path(__file__).resolve().parent.parent / "sim/schedule.py"
# The estimator was not tuned on these seeds.
FIRST_SEED, TRIALS = 1001, 8


def schedule(cpus, seconds, *options):
    """Writes perf.data, and returns the shares that the simulator prints, by scope and name."""
    shares = defaultdict(dict)
    for line in output(sys.executable, "-B", SCHEDULE, "perf.data", "--cpus", cpus,
                       "--seconds", seconds, *options).splitlines():
        scope, name, share = line.split()
        shares[scope][name] = float(share)
    return shares


def simulate(*arguments):
    schedule(*arguments)
    return int(re.search(r"SAMPLE events: *(\d+)", output(STOCK, "report", "--stats"))[1])


@benchmark("perf report --latency to stock's plain report")
def bench_time():
    samples, stock, ours = {}, defaultdict(list), defaultdict(list)
    for name, *arguments in (
            ("4 CPUs", 4, 110, "--binary", STOCK), ("256 CPUs", 256, 3.1, "--binary", STOCK),
            ("4 CPUs, switches", 4, 110, "--binary", STOCK, "--switches"),
            ("4 CPUs, no symbols", 4, 110)):
        samples[name] = simulate(*arguments)
        os.rename("perf.data", name)
    for _ in range(5):
        for name in samples:
            stock[name].append(cost(STOCK, "report", "--stdio", "-i", name)[0])
            ours[name].append(cost(OURS, "report", "--stdio", "--latency", "-i", name)[0])
    for name, count in samples.items():
        show(f"{name}, {count} samples: stock, ours",
             f"{min(stock[name]):.2f} s, {min(ours[name]):.2f} s")
        target(f"{name}: ours to stock's (at most 0.8)", min(ours[name]) / min(stock[name]), 0.8)

    def growth(times):
        return min(times["256 CPUs"]) / samples["256 CPUs"] / \
            (min(times["4 CPUs"]) / samples["4 CPUs"])
    show("a sample on 256 CPUs to one on 4: stock", f"{growth(stock):.2f}")
    target("a sample on 256 CPUs to one on 4: ours (at most 1.5)", growth(ours), 1.5)


def reported_shares(scope):
    rows = output(OURS, "report", "--stdio", "-q", f"--latency-scope={scope}", "-F",
                  "latency,comm", stderr=subprocess.DEVNULL)
    return {name: float(share) for share, name in re.findall(r"([\d.]+)% +(\S+)", rows)}


def worst_error(shares, truth):
    return max(abs(shares.get(name, 0) - share) for name, share in truth.items())


@benchmark("Error of latency shares with 15% of the records lost, in points")
def bench_loss():
    """The oracle has the samples that were not lost, and knows each one's true parallelism."""
    ours, oracle = [], []
    for trial in range(TRIALS):
        for cpus, seconds in ((2, 3), (4, 3), (7, 2), (16, 2), (64, 1), (256, 0.6)):
            shares = schedule(cpus, seconds, "--lost", 15, "--oracle", "--seed", FIRST_SEED + trial,
                              *["--switches"] * (trial // 2 % 2))
            for scope in ("process", "all"):
                ours.append(worst_error(reported_shares(scope), shares[scope]))
                oracle.append(worst_error(shares[f"oracle-{scope}"], shares[scope]))
    show(f"a report's worst row, mean of {len(ours)}: the oracle, ours",
         f"{mean(oracle):.2f}, {mean(ours):.2f}")
    show("the worst of all: the oracle", f"{max(oracle):.2f}")
    target("the worst of all: ours (at most 1)", max(ours), 1)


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
