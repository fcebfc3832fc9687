# SPDX-License-Identifier: GPL-2.0
"""The snapshot queue's triggers, and what a take does to a task that is sensitive to delay."""
import contextlib
import json
import os
import statistics
import subprocess
import time
from pathlib import Path

from harness import PROGRAMS, benchmark, show, target
from snapshot import ours, stock, workload

TRIALS, REST = 4, 15
# The time after a take in which wake-ups count, and how many takes there are.
AROUND, TAKES = 0.2, 30


def first_take_after(recorder, start):
    deadline = time.monotonic() + 20
    while time.monotonic() < deadline:
        time.sleep(0.5)
        for line in recorder.ask("list", "-j").splitlines():
            if (delay := json.loads(line)["time"] - start) > 0:
                return delay
    return float("inf")


@benchmark("From the start of CPU starvation to the take")
def bench_reaction():
    delays = []
    with ours("--snapshot-on-pressure=cpu:40", "--snapshot-min-interval=0",
              "--snapshot-full=drop-oldest") as recorder:
        window = recorder.status()["pressure_window"]
        for trial in range(TRIALS):
            # The last trial's stalls have to pass, and this one starts elsewhere in a window.
            time.sleep(window * (2 + trial / TRIALS))
            with contextlib.ExitStack() as hogs:
                start = time.time()
                for _ in range(4 * len(os.sched_getaffinity(0))):
                    hogs.enter_context(workload("spin", 30))
                delays.append(first_take_after(recorder, start))
    show(f"with a pressure window of {window:.0f} s",
         ", ".join(f"{delay:.2f} s" for delay in delays))
    target("the longest, in pressure windows (at most 2)", max(delays) / window, 2)


def monitor_cpu():
    """Of the kernel's thread for privileged pressure triggers, if there is one."""
    seconds = 0
    for comm in Path("/proc").glob("[0-9]*/comm"):
        with contextlib.suppress(OSError):
            if comm.read_text() == "psimon\n":
                seconds += time.clock_gettime(~int(comm.parent.name) << 3 | 2)
    return seconds


@benchmark("Armed triggers at rest")
def bench_armed():
    triggers = [f"--snapshot-on-pressure={name}:90" for name in ("cpu", "memory", "io")]
    triggers += ["--snapshot-on-event=sched:sched_process_exec", "--filter", "pid == 1",
                 "--snapshot-dump=idle", "--snapshot-after=1s", "--snapshot-group=0"]
    with ours() as plain, ours(*triggers) as armed, ours() as again, stock() as theirs:
        clocks = (plain.cpu, again.cpu, armed.cpu, monitor_cpu, theirs.cpu)
        before = [clock() for clock in clocks]
        time.sleep(REST)
        one, other, with_triggers, monitor, of_stock = (
            (clock() - start) / REST * 100 for clock, start in zip(clocks, before))
        assert armed.status()["triggers"] == 4 and not armed.status()["taken"]
    show("percent of a core: stock", f"{of_stock:.4f}")
    show("two recorders without triggers", f"{one:.4f}, {other:.4f}")
    show("one with four triggers, and the kernel's monitor", f"{with_triggers:.4f}, {monitor:.4f}")
    added = with_triggers + monitor - max(one, other)
    target("percent of a core that they add (at most 0.01)", added, 0.01, f"{added:.4f}")


def delays_after(actions, rounds, recorder=None, spacing=AROUND):
    """For each action, the delays in us of the wake-ups that follow it. They take turns."""
    cpu = max(os.sched_getaffinity(0))
    # As on a machine with no CPU to spare.
    for thread in os.listdir(recorder.proc / "task") if recorder else ():
        os.sched_setaffinity(int(thread), {cpu})
    # Uneven, so that takes fall anywhere in a period, and between two drains.
    spacing += 0.0173
    seconds = 1 + rounds * len(actions) * (spacing + 0.002)
    task = subprocess.Popen([PROGRAMS / "periodic", str(seconds)], stdout=subprocess.PIPE)
    os.sched_setaffinity(task.pid, {cpu})
    time.sleep(0.5)
    starts = [[] for _ in actions]
    for _ in range(rounds):
        for action, its_starts in zip(actions, starts):
            its_starts.append(time.monotonic_ns())
            action()
            time.sleep(spacing)
    wakeups = [[*map(int, line.split())] for line in task.communicate()[0].splitlines()]
    return [[delay / 1000 for start in its_starts for due, delay in wakeups
             if 0 <= due - start < AROUND * 1e9] for its_starts in starts]


def p99(what, delays):
    value = statistics.quantiles(delays, n=100)[-1]
    show(f"{what}: median, p99, longest",
         f"{statistics.median(delays):.0f} us, {value:.0f} us, {max(delays):.0f} us")
    return value


@benchmark("Wake-up delay of a 1 ms task on the recorder's CPU, in the 200 ms after a take")
def bench_wakeups():
    def nothing():
        pass

    with workload("crowd", 2000, 900):
        p99("no recorder", *delays_after([nothing], TAKES))
        with stock() as recorder:
            theirs = p99("stock's snapshot",
                         *delays_after([recorder.signal], TAKES // 3, recorder, spacing=1))
        with ours(f"--snapshot-queue={TAKES}") as recorder:
            series = delays_after([nothing, recorder.signal, nothing], TAKES, recorder)
            assert recorder.status()["taken"] == TAKES
    one, take, other = map(p99, ("ours, no take", "ours, a take", "ours, no take again"), series)
    show("p99 of ours to stock's", f"{take / theirs:.2f}")
    target("p99 with a take to the higher of the two without (at most 1.25)",
           take / max(one, other), 1.25)
