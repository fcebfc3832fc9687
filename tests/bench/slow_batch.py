# SPDX-License-Identifier: GPL-2.0
"""perf batch record --wall and perf batch explain."""
import json
import subprocess
from statistics import median

from harness import OURS, PROGRAMS, benchmark, cost, output, show, target

TRIALS = 3
RECORD = [OURS, "batch", "record", "--quiet", "-e", "task-clock"]
SLOW = PROGRAMS / "slow-batch"
# What the rows of each planted cause have.
CAUSES = {
    "work": lambda row: "extra_work" in (row["stack"] or ""),
    "sleep": lambda row: "take_nap" in (row["stack"] or ""),
    "lock": lambda row: row.get("waker_comm") == "holder",
    "hog": lambda row: row.get("preemptor_comm") == "hog",
}


@benchmark("Causes of 50 ms, planted in one of 40 batches of 1 ms")
def bench_causes():
    for cause, is_its in CAUSES.items():
        errors, nr_missed = [], 0
        for _ in range(TRIALS):
            planted = float(output(*RECORD, "--wall", "--", SLOW, cause, 50).split()[0])
            text = output(OURS, "batch", "explain", "-j", "--batch", 21)
            rows = [json.loads(line) for line in text.splitlines()]
            found = sum(row["ms"] - row["typical_ms"] for row in rows if is_its(row))
            errors.append(abs(found / planted - 1) * 100)
            nr_missed += not is_its(rows[0])
        target(f"{cause}: times not in the first row (none)", nr_missed, 0, str(nr_missed))
        target(f"{cause}: error of its excess, in % (at most 5)", median(errors), 5)


def cpu_seconds(*command):
    subprocess.run(["time", "-f%U %S", "-o", "cpu", *map(str, command)], check=True,
                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    with open("cpu") as file:
        return sum(map(float, file.read().split()))


@benchmark("explain beside the two reports of its files, with batches of 10 us")
def bench_scale():
    for nr_threads in (20, 200):
        output(*RECORD, "--wall", "--", SLOW, "sleep", 50, 5000, nr_threads, 10)
        ours, *peers = (median(cpu_seconds(OURS, *words) for _ in range(TRIALS)) for words in (
            ["batch", "explain"], ["batch", "report"], ["wall", "report", "-i", "perf.batch.wall"]))
        show(f"{5000 * nr_threads} batches in {nr_threads} threads: CPU time, RSS",
             f"{ours:.2f} s, {cost(OURS, 'batch', 'explain')[1]:.0f} MB")
        target("to perf batch report and perf wall report (at most 2)", ours / sum(peers), 2)
