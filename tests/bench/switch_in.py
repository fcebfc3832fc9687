# SPDX-License-Identifier: GPL-2.0
"""perf record --switch-in, beside an unrelated program that does nothing but switch."""
import contextlib
import os
import re
import signal
import statistics
import subprocess
import sys
from pathlib import Path

from harness import MB, OURS, PROGRAMS, STOCK, benchmark, output, show, target

RECORDERS = {
    "--switch-in=bpf": [OURS, "record", "--switch-in=bpf", "-e", "sched:sched_switch"],
    "--switch-in=perf": [OURS, "record", "--switch-in=perf", "-e", "sched:sched_switch"],
    "stock -a": [STOCK, "record", "-a", "-e", "sched:sched_switch"],
    "stock perf sched record": [STOCK, "sched", "record"],
}
ROUNDS = 31


def on_cpu(index, *command):
    cpus = sorted(os.sched_getaffinity(0))
    if len(cpus) < 2:
        sys.exit("the switch-in benchmarks need two CPUs")
    return ["taskset", "-c", str(cpus[index]), *map(str, command)]


def neighbour(loops):
    return on_cpu(1, STOCK, "bench", "sched", "pipe", "-T", "-l", loops)


@contextlib.contextmanager
def running(command, stop):
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.send_signal(stop)


def file_size(recorder):
    subprocess.run(on_cpu(0, *recorder, "-N", "--", PROGRAMS / "alpha", "naps", 1000), check=True,
                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return Path("perf.data").stat().st_size


@benchmark("the file of 1,000 sleeps, quiet and beside a busy neighbour")
def bench_size():
    for name, recorder in RECORDERS.items():
        quiet = file_size(recorder)
        with running(neighbour(10 ** 9), signal.SIGKILL):
            busy = file_size(recorder)
        what = f"{name}: {quiet / MB:.2f} MB, then {busy / MB:.2f} MB"
        if recorder[0] == OURS:
            target(what, busy / quiet, 1.05)
        else:
            show(what, f"{busy / quiet:.2f}")


def round_trip():
    """The best of a few short runs, as the host only ever adds time."""
    return min(float(re.search(r"(\S+) usecs/op", output(*neighbour(10000)))[1]) for _ in range(3))


def round_trip_beside(recorder):
    command = [*recorder, "-o", "/dev/null", "--"] if recorder else []
    workload = ["sh", "-c", f"echo; exec {PROGRAMS / 'alpha'} naps 60000"]
    with running(on_cpu(0, *command, *workload), signal.SIGTERM) as process:
        process.stdout.readline()
        return round_trip()


@benchmark("a neighbour's time for a round trip, to that with the same workload unrecorded")
def bench_neighbour():
    for name, recorder in RECORDERS.items():
        has_target = name.endswith("bpf")
        ratio = statistics.median(round_trip_beside(recorder) / round_trip_beside(None)
                                  for _ in range(ROUNDS if has_target else ROUNDS // 4))
        if has_target:
            target(name, ratio, 1.03, f"{ratio:.3f}")
        else:
            show(name, f"{ratio:.2f}")
