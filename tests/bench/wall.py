# SPDX-License-Identifier: GPL-2.0
"""perf wall report: its speed beside stock's perf sched timehist -s, and its accuracy."""
import json
import subprocess
import time
from pathlib import Path

from harness import OURS, PROGRAMS, STOCK, benchmark, cost, output, show, target

SCENES = PROGRAMS / "wall-scenes"
QUIETLY = "-q", "-o", "perf.data"


def record(switches, name):
    subprocess.run([OURS, "record", "--wakeups", "-e", "sched:sched_switch", "-m", "32M", "-N",
                    "-o", name, "--", "taskset", "-c", "0", STOCK, "bench", "sched", "pipe",
                    "-l", str(switches // 2)], check=True, stdout=subprocess.DEVNULL,
                   stderr=subprocess.DEVNULL)


def anonymous_mb(*command):
    """Its peak, without the pages of the file that it maps."""
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
                if line.startswith("RssAnon"):
                    peak = max(peak, int(line.split()[1]))
            time.sleep(0.002)
    return peak / 1024


@benchmark("perf wall report to stock's perf sched timehist -s")
def bench_report():
    record(200000, "short.data")
    record(1000000, "perf.data")
    runs = [(cost(STOCK, "sched", "timehist", "-s")[0], cost(OURS, "wall", "report")[0])
            for _ in range(5)]
    stock, ours = map(min, zip(*runs))
    show("a million switches: stock, ours", f"{stock:.2f} s, {ours:.2f} s")
    target("ours to stock's (at most 1)", ours / stock, 1)
    short, long = (anonymous_mb(OURS, "wall", "report", "-i", name)
                   for name in ("short.data", "perf.data"))
    show("anonymous memory: 200,000 switches, a million", f"{short:.1f} MB, {long:.1f} MB")
    show("stock's for a million", f"{anonymous_mb(STOCK, 'sched', 'timehist', '-s'):.1f} MB")
    target("a million to 200,000 (at most 1.25)", long / short, 1.25)


def least_cost(*command):
    return map(min, zip(*(cost(*command) for _ in range(3))))


@benchmark("perf wall report of 10,000 threads that each wake five times a second")
def bench_threads():
    seconds = {}
    for threads in 1000, 10000:
        output(OURS, "wall", "record", *QUIETLY, "--", SCENES, "threads", 4000, threads)
        size = Path("perf.data").stat().st_size / 2 ** 20
        seconds[threads], megabytes = least_cost(OURS, "wall", "report")
        show(f"{threads} threads: the file, the report",
             f"{size:.0f} MB; {seconds[threads]:.2f} s, {megabytes:.0f} MB")
    target("10,000 to 1,000 (at most 10)", seconds[10000] / seconds[1000], 10)
    output(STOCK, "sched", "record", *QUIETLY, "-m", "64M", "--", SCENES, "threads", 4000, 10000)
    stock = list(least_cost(STOCK, "sched", "timehist", "-s"))
    ours = list(least_cost(OURS, "wall", "report"))
    show("a file of perf sched record: stock's timehist -s", "{:.2f} s, {:.0f} MB".format(*stock))
    target("our time to that (at most 1)", ours[0] / stock[0], 1)
    target("our memory to that (at most 1)", ours[1] / stock[1], 1)


@benchmark("shares of four short stacks in ten seconds, against the program's own clock")
def bench_shares():
    worst = 0
    for _ in range(3):
        lines = output(OURS, "wall", "record", *QUIETLY, "--", SCENES, "shares", 10000).splitlines()
        rows = [json.loads(line)
                for line in output(OURS, "wall", "report", "-j", "--by", "stack").splitlines()]
        for name, truth in map(str.split, lines):
            found = sum(row["ms"] for row in rows if f";{name};" in f"{row['stack']};")
            worst = max(worst, abs(found - float(truth)) / 100)
    target("the worst error of three runs, in points (at most 2)", worst, 2)
