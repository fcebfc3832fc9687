# SPDX-License-Identifier: GPL-2.0
"""How often perf batch compare is wrong, beside hyperfine."""
import json
import os
import subprocess
import time
from pathlib import Path
from statistics import mean, median

from harness import OURS, PROGRAMS, benchmark, output, show, target

TRIALS = int(os.environ.get("TRIALS", 200))
THRESHOLD = 2


def ours(old, new):
    """Whether it failed, in how many seconds, and after how many runs of each."""
    start = time.monotonic()
    result = subprocess.run([OURS, "batch", "compare", "-qj", "-e", "task-clock",
                             f"--threshold={THRESHOLD}", old, new], capture_output=True)
    if result.returncode not in (0, 1):
        raise RuntimeError(result.stderr.decode())
    return result.returncode, time.monotonic() - start, json.loads(result.stdout)["new_runs"]


def hyperfine(old, new, nr_runs):
    """It gives no verdict. So: is its mean over the threshold, and beyond its own spread too?"""
    output("hyperfine", "-N", "--style=none", f"--runs={nr_runs}", "--export-json=times", old, new,
           stderr=subprocess.DEVNULL)
    sides = json.loads(Path("times").read_text())["results"]
    ratio = sides[1]["mean"] / sides[0]["mean"]
    spread = ratio * sum((side["stddev"] / side["mean"]) ** 2 for side in sides) ** 0.5
    is_over = ratio > 1 + THRESHOLD / 100
    return is_over, is_over and ratio - spread > 1


def trials(nr, old, new):
    """The share that ours failed, and its longest time."""
    rows = []
    for _ in range(nr):
        failed, seconds, nr_runs = ours(old, new)
        rows.append((failed, seconds, nr_runs, *hyperfine(old, new, nr_runs)))
    failed, seconds, nr_runs, is_over, is_beyond = zip(*rows)
    show(f"{nr} comparisons: median runs of each, median and most seconds",
         f"{median(nr_runs):.0f}, {median(seconds):.1f}, {max(seconds):.1f}")
    show("hyperfine, as many runs: mean over 2%, and beyond its spread too",
         f"{mean(is_over):.1%}, {mean(is_beyond):.1%}")
    return mean(failed), max(seconds)


def gate(command, loops, nr_like, nr_slower):
    old, new = (command.format(n) for n in (loops, loops * 105 // 100))
    failed, _ = trials(nr_like, old, old)
    target("like against like: failed (at most 1%)", failed, 0.01, f"{failed:.1%}")
    failed, seconds = trials(nr_slower, old, new)
    target("5% more work: passed (at most 5%)", round(1 - failed, 9), 0.05, f"{1 - failed:.1%}")
    target("5% more work: most seconds (at most 20)", seconds, 20)


@benchmark("perf batch compare --threshold 2 on task-clock, with 400 batches a run")
def bench_batches():
    gate(f"{PROGRAMS}/batches lib repeat=400 begin spin={{}} end", 20000, TRIALS,
         max(TRIALS // 5, 1))


@benchmark("The same with a command that marks no batch")
def bench_commands():
    gate(f"{PROGRAMS}/batches lib spin={{}}", 16000000, *[max(TRIALS // 10, 1)] * 2)
