# SPDX-License-Identifier: GPL-2.0
"""perf stat --leader-sampling, beside stock's perf stat -I."""
import contextlib
import os
import re
import resource
import statistics
import subprocess
import time
from pathlib import Path

from harness import OURS, PROGRAMS, STOCK, benchmark, output, show, target

CPUS = sorted(os.sched_getaffinity(0))
TABLE = ["-a", "-A", "-x,", "-e", "cpu-clock,context-switches,page-faults,cpu-migrations"]
FORMS = {"-A -x,": ["-A", "-x,"], "-j": ["-j"], "the default output": ["-B"]}
LEAD = "--leader-sampling"


@contextlib.contextmanager
def running(*commands, **options):
    processes = [subprocess.Popen([*map(str, command)], **options) for command in commands]
    try:
        yield processes
    finally:
        for process in processes:
            process.terminate()
            process.wait()


def busy_cpus():
    return running(*(["taskset", "-c", cpu, "sh", "-c", "while :; do :; done"] for cpu in CPUS))


def stat(perf, interval, *options, table=TABLE):
    return running([perf, "stat", *options, *table, "-I", interval, "-o", "rows"],
                   stderr=subprocess.DEVNULL)


def usage(pid):
    sched = dict(re.findall(r"^(\S+) +: +([\d.]+)$", Path(f"/proc/{pid}/sched").read_text(), re.M))
    reads = re.search(r"syscr: (\d+)", Path(f"/proc/{pid}/io").read_text())[1]
    return [float(sched[name]) for name in ("se.sum_exec_runtime", "se.nr_migrations",
                                            "nr_voluntary_switches")] + [float(reads)]


def each_second(perf, interval, *options, table=TABLE, seconds=4):
    """Its ms of CPU, migrations, wake-ups and reads, once it has started."""
    with stat(perf, interval, *options, table=table) as (process,):
        time.sleep(1)
        start, before = time.monotonic(), usage(process.pid)
        time.sleep(seconds)
        return [(new - old) / (time.monotonic() - start)
                for old, new in zip(before, usage(process.pid))]


def missing(interval):
    """The percentage of the intervals for which a CPU has no count."""
    rows = [line.split(",") for line in Path("rows").read_text().splitlines()
            if "cpu-clock" in line]
    due = float(rows[-1][0]) * 1000 / interval * len(CPUS)
    return max(100 - 100 * sum("<" not in row[2] for row in rows) / due, 0)


def both(stock, ours, unit=""):
    return f"{stock:.1f}{unit}, {ours:.1f}{unit}"


def compare(is_busy):
    stock, stock_missing = each_second(STOCK, 1), missing(1)
    ours, ours_missing = each_second(OURS, 1, LEAD), missing(1)
    # So little that one slow write would decide it.
    recording = statistics.median(each_second(OURS, 1, "record", "--quiet", LEAD)[0]
                                  for _ in range(3))
    show("CPU a second: stock, ours", both(stock[0], ours[0], " ms"))
    target("ours to stock's (at most 0.04)", ours[0] / stock[0], 0.04, f"{ours[0] / stock[0]:.3f}")
    target("only recording (at most 0.04)", recording / stock[0], 0.04,
           f"{recording / stock[0]:.3f}")
    target("migrations a second: stock, ours (at most 10)", ours[1], 10, both(stock[1], ours[1]))
    target("wake-ups a second: stock, ours (at most 20)", ours[2], 20, both(stock[2], ours[2]))
    if is_busy:
        target("reads a second: stock, ours (none)", ours[3], 0, both(stock[3], ours[3]))
        target("intervals missed: stock, ours (at most 1%)", ours_missing, 1,
               both(stock_missing, ours_missing, "%"))
    else:
        show("reads a second, ours after a throttling: stock, ours", both(stock[3], ours[3]))
        show("intervals missed: stock, ours", both(stock_missing, ours_missing, "%"))


@benchmark("Four events each millisecond, -A -x, to a file, on busy CPUs")
def bench_busy():
    with busy_cpus():
        compare(True)


@benchmark("The same on idle CPUs")
def bench_idle():
    compare(False)


@benchmark("Leader sampling each 0.1 ms")
def bench_fastest():
    with busy_cpus():
        cpu = each_second(OURS, 0.1, LEAD)[0]
    target("intervals missed on busy CPUs (at most 3%)", missing(0.1), 3, f"{missing(0.1):.2f}%")
    show("CPU a second", f"{cpu:.1f} ms")
    each_second(OURS, 0.1, LEAD)
    idle, rows = missing(0.1), Path("rows").read_text()
    target("intervals missed or throttled on idle CPUs (at most 0.5%)", idle, 0.5, f"{idle:.2f}%")
    # The timer was running for these, and the machine did not deliver it in time.
    floor = 100 * len(re.findall(r"cpu-clock.*missed", rows)) / rows.count("cpu-clock")
    show("the floor: those that were not throttled", f"{floor:.2f}%")


def events(number):
    """With no clock among them, perf's search for one is the longest."""
    return ["-a", "-e", ",".join(["faults", "cs", "migrations"] * (number // 3))]


@benchmark("300 events to 30, each millisecond, to a file")
def bench_events():
    for name, form in FORMS.items():
        few, many = (min(each_second(OURS, 1, LEAD, *form, table=events(number), seconds=1.5)[0]
                         for _ in range(2)) for number in (30, 300))
        show(f"CPU a second with {name}", both(few, many, " ms"))
        # The others have hardly a fixed cost, so noise alone could take them past 10.
        limit = 10 if "-x," in form else 12
        target(f"their ratio (at most {limit})", many / few, limit)


@benchmark("The time until the workload starts, with 100 tracepoints")
def bench_start():
    names = re.findall(r"syscalls:sys_enter_\w+", output(STOCK, "list", "tracepoint"))[:100]

    def delay(perf, *options):
        start = time.time()
        return 1000 * (float(output(perf, "stat", "-a", "-I", 100, "-o", os.devnull, *options, "-e",
                                    ",".join(names), "date", "+%s.%N")) - start)
    stock, ours = delay(STOCK), delay(OURS, LEAD)
    target("stock, ours (at most 3 times)", ours / stock, 3, both(stock, ours, " ms"))


def cpu_time(*command):
    """The least of three runs, in ms."""
    def once():
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        output(*command, stderr=subprocess.DEVNULL)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return 1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(once() for _ in range(3))


@benchmark("Reading 1,000 rows of 30 events; then ten times the events, and ten times the rows")
def bench_reading():
    files = {"base": (30, 1000), "events": (300, 1000), "rows": (30, 10000)}
    for name, (number, rows) in files.items():
        output(OURS, "stat", "record", "--quiet", "-o", name, LEAD, "-I", 0.5, *events(number),
               "--interval-count", rows, stderr=subprocess.DEVNULL)
    commands = {f"perf stat report with {name}": ["stat", form[-1], "report", *form[:-1]]
                for name, form in FORMS.items()}
    commands["perf export"] = ["export", "--format=trace-json", "-o", os.devnull]
    for name, command in commands.items():
        base, *larger = (cpu_time(OURS, *command, "-i", file) for file in files)
        target(f"{name} (at most 12 times)", max(larger) / base, 12,
               f"{base:.0f} ms; {larger[0] / base:.1f}, {larger[1] / base:.1f} times")


@benchmark("From a row's time to its output, when no CPU ticks")
def bench_delay():
    for interval in 1, 300:
        with running([OURS, "stat", "-a", "-x,", "-e", "cs", "-I", interval, "-D", "-1",
                      f"{LEAD}=emulation-faults", "--interval-count", 3000 // interval],
                     stderr=subprocess.PIPE, text=True) as (process,):
            lines = ((time.monotonic(), line) for line in process.stderr)
            start = next(lines)[0]
            worst = max(now - start - float(line.split(",")[0]) for now, line in lines
                        if line[0].isdigit())
        target(f"the longest at -I {interval} (at most 250 ms)", worst, 0.25,
               f"{worst * 1000:.0f} ms")


def stalled():
    """The percentage of its time that a busy loop on each CPU loses."""
    with running(*(["taskset", "-c", cpu, PROGRAMS / "stalls", 1000] for cpu in CPUS),
                 stdout=subprocess.PIPE) as loops:
        return statistics.mean(float(loop.stdout.read()) for loop in loops)


@benchmark("The slowdown of a busy loop pinned to each CPU, with interrupts")
def bench_slowdown():
    methods = {"stock at 1 ms": (STOCK, 1), "ours at 1 ms": (OURS, 1, LEAD),
               "ours at 0.1 ms": (OURS, 0.1, LEAD)}
    runs = {name: [] for name in methods}
    for _ in range(5):
        alone = stalled()
        for name, method in methods.items():
            with stat(*method):
                time.sleep(0.2)
                runs[name].append(stalled() - alone)
    for name, lost in runs.items():
        show(name, f"{statistics.median(lost):.2f}%")


@benchmark("Alignment of simulated rings")
def bench_alignment():
    few, many = (min(float(output(PROGRAMS / "align-cost", cpus)) for _ in range(5))
                 for cpus in (8, 256))
    show("for each CPU's row: 8 CPUs, 256", both(few, many, " ns"))
    target("256 to 8 (at most 1.5, for the caches)", many / few, 1.5)
