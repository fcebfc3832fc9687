# SPDX-License-Identifier: GPL-2.0
"""perf wall report, beside stock's perf sched timehist -s."""
import subprocess
import time
from pathlib import Path

from harness import OURS, STOCK, benchmark, cost, show, target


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
