# SPDX-License-Identifier: GPL-2.0
"""The CPU time of each command and library call, at a usual size and at ten times that.

A scene takes a dimension and a size, and yields the names and costs of the commands that it ran.
"""
import contextlib
import json
import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from harness import OURS, PROGRAMS, benchmarks, output, target

# The limits for work that is ten times as much, and for work that stays the same.
LINEAR, FLAT = 12, 2
LOAD, BATCHES = PROGRAMS / "sweep-load", PROGRAMS / "batches"
WIDE = Path(__file__).resolve().parents[1] / "sim/wide.py"
COUNTED = ("task-clock", "page-faults", "context-switches", "cpu-migrations")


def events(count, kinds=COUNTED):
    return "-e", ",".join(f"{kinds[i % len(kinds)]}/name=e{i}/" for i in range(count))


def cpu(process):
    """Seconds of all its threads, without its children. It may have ended, if not waited for."""
    return time.clock_gettime(~process.pid << 3 | 2)


@contextlib.contextmanager
def started(*command, **options):
    """On leaving, its input ends."""
    with tempfile.TemporaryFile("w+") as log, \
         subprocess.Popen([*map(str, command)], stdin=subprocess.PIPE, stderr=log,
                          **{"stdout": subprocess.PIPE, **options}) as process:
        try:
            yield process
        except BaseException:
            process.terminate()
            log.seek(0)
            print(log.read()[-2000:], file=sys.stderr)
            raise


def finish(process):
    """Its own CPU time, and its children's."""
    process.stdin.close()
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    own, before = cpu(process), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    if process.wait():
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return own, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before - own


def run(*words, **options):
    with started(OURS, *words, stdout=subprocess.DEVNULL, **options) as process:
        return finish(process)


def commands(*lines, tail=()):
    """Commands that may be repeated. The machine only ever adds time."""
    for line in lines:
        yield line, min(run(*line.split(), *tail)[0] for _ in range(2))


def spent(process, action, times=1):
    """What an action costs a running process."""
    def once():
        before = cpu(process)
        action()
        return cpu(process) - before
    return median(once() for _ in range(times))


def load(dimension, size):
    """The options and the workload of a recording. Kernel symbols would be most of the cost."""
    sampled = events(size if dimension == "events" else 1, ["cpu-clock"])
    what = ("turns", 200) if dimension in ("events", "labels") else (dimension, size)
    return (*sampled, "--all-user", "-g", "-F", 5000, "-o", "perf.data"), ("--", LOAD, *what)


def startup(process):
    """Its cost until the workload starts. That is large and fixed, and would hide any growth."""
    process.stdout.readline()
    return cpu(process)


def recorder(dimension, size):
    options, workload = load(dimension, size)
    with started(OURS, "record", *options, "--snapshot-queue=1000", *workload) as process:
        def ask(*words):
            return output(OURS, "snapshot", "-p", process.pid, *words).splitlines()

        start = startup(process)
        process.stdout.readline()
        for number in range(size if dimension == "labels" else 0):
            ask("take", f"label-{number}")
        # Until it has seen all of the workload, and kept the symbols.
        time.sleep(0.6)
        yield "start", start
        yield "recording", cpu(process) - start
        yield "at rest", spent(process, lambda: time.sleep(0.4), 3)
        for verb in "list", "status", "take":
            yield verb, spent(process, lambda: ask(verb), 5)
        yield "dump", spent(process, lambda: ask("dump", *ask("take")))
        with started(BATCHES, "lib", "repeat=20", "snapshot=call",
                     env={"PERFCTL_RECORDER": str(process.pid)}) as caller:
            yield "perfctl_snapshot()", finish(caller)[0]
        ask("drop", *[json.loads(row)["id"] for row in ask("list", "-j")][-24:])
        process.kill()
    yield "recover", run("snapshot", "recover", "-o", "perf.data")[0]


def recordings(dimension, size):
    options, workload = load(dimension, size)

    def record(*words):
        with started(OURS, *words, *workload) as process:
            start = startup(process)
            return finish(process)[0] - start

    yield "record --switch-in", record("record", "--switch-in", "-N", *options)
    yield "record --latency", record("record", "--latency", "-N", *options)
    yield from commands("report --stdio --latency", "export", tail=["-i", "perf.data"])
    if dimension != "events":
        yield "wall record", record("wall", "record", "-o", "perf.data")
        yield from commands("wall report", tail=["-i", "perf.data"])


@contextlib.contextmanager
def wide_target(dimension, size):
    with started(LOAD, dimension, size) as workload:
        workload.stdout.readline()
        workload.stdout.readline()
        yield "-p", workload.pid


def attached(dimension, size):
    with wide_target(dimension, size) as who:
        for line in "record --snapshot-queue", "record --switch-in", "wall record":
            yield line, run(*line.split(), "-o", "perf.data", *who, "--", "true")[0]


def simulated(dimension, size):
    """The number of turns grows too, and so do the threads if they are needed."""
    options = {"CPUs": ["--cpus", size, "--threads", 8 * size, "--turns", 200 * size],
               "threads": ["--threads", size, "--turns", 5 * size],
               "processes": ["--processes", size, "--threads", size, "--turns", 5 * size],
               "names": ["--names", size, "--threads", size, "--turns", 5 * size],
               "cgroups": ["--cgroup-count", size, "--processes", size, "--threads", 4 * size,
                           "--turns", 20 * size],
               "mappings": ["--mappings", size, "--turns", 5 * size],
               "binaries": ["--binaries", size, "--mappings", size, "--turns", 20 * size],
               "events": ["--events", size], "turns": ["--turns", size]}
    output(sys.executable, "-B", WIDE, "perf.data", *options[dimension])
    yield from commands("snapshot explain", tail=["perf.data"])
    yield from commands("report --stdio --latency", "export", "export --weight latency",
                        "export --format pprof -o out", "export --format trace-json -o out",
                        "wall report", "wall report --by path", "wall export",
                        "wall export --format trace-json -o out", tail=["-i", "perf.data"])


def marked(dimension, size):
    """With libperfctl. The calls' cost is all of the workload's."""
    regions = [step for number in range(size) for step in (f"(region-{number}", ")")]
    workload = {"events": [BATCHES, "lib", "repeat=3000", "begin", "end"],
                "threads": [BATCHES, "lib", f"threads={size}", "meet", "repeat=50", "begin", "end"],
                "labels": [BATCHES, "lib", "repeat=10", "number=0", f"repeat={size}", "numbered",
                           "end"],
                "batches": [PROGRAMS / "batch-regions", f"x{size // 2}", "[a", "|b", "]"],
                "regions": [PROGRAMS / "batch-regions", "x100", "[a", *regions, "]"]}
    tail = *events(size if dimension == "events" else 4), "--", *workload[dimension]
    yield "stat --batch", run("stat", "--batch", "-o", "rows", *tail)[0]
    yield from zip(("batch record", "libperfctl's calls"), run("batch", "record", *tail))
    yield from commands("batch report", "batch report --rows", "batch diff perf.batch perf.batch")
    if dimension in ("threads", "batches"):
        run("batch", "record", "--wall", *tail)
        yield from commands("batch explain")


def probed(dimension, size):
    """With --function."""
    what = ("turns", 200) if dimension == "events" else (dimension, size)
    words = ("batch", "record", "--function", "take_turn",
             *events(size if dimension == "events" else 4))
    yield "batch record", run(*words, "--", LOAD, *what)[0]
    with wide_target(*what) as who:
        yield "batch record -p", run(*words, *who, "--", "true")[0]


def compared(_, size):
    job = f"{BATCHES} lib repeat=1000 begin end"
    yield "batch compare", run("batch", "compare", "--runs", size, *events(4), job, job)[0]


def controlled(dimension, size):
    """Over the control fd."""
    count = size if dimension == "batches" else 200
    with wide_target("threads", size if dimension == "threads" else 1) as who:
        for line in "stat --batch", "stat --batch -x, --per-thread", "batch record --per-thread":
            Path("commands").write_text("batch next\n" * count + "stop\n")
            with open("commands") as file:
                yield line, run(*line.split(), *events(size if dimension == "events" else 4),
                                "-o", "rows", *who, "--control", f"fd:{file.fileno()}",
                                pass_fds=[file.fileno()])[0]
    yield from commands("batch report -i rows", "batch diff rows rows")


def leader(dimension, size):
    if dimension == "CPUs":
        yield "aligning the rows", float(output(PROGRAMS / "align-cost", size)) * size / 1e6
        return
    tail = (*events(size if dimension == "events" else 4, COUNTED[1:]), "-a", "-I", 1,
            "--leader-sampling", "--interval-count", size if dimension == "rows" else 500)
    yield "stat -A -x,", run("stat", "-A", "-x,", "-o", "rows", *tail)[0]
    yield "stat record", run("stat", "record", "--quiet", "-o", "perf.data", *tail)[0]
    yield from commands("stat report -i perf.data")


def daemon(_, size):
    Path("base").mkdir()
    line = "run = -e cpu-clock -m 4 --no-bpf-event -N --snapshot-queue -- sleep 60\n"
    Path("conf").write_text(f"[daemon]\nbase = {Path('base').resolve()}\n" +
                            "".join(f"[session-{number}]\n{line}" for number in range(size)))
    with started(OURS, "daemon", "--config", "conf", "start", "-f") as process:
        def ask(*words):
            return subprocess.run([OURS, "daemon", "--config", "conf", *words],
                                  capture_output=True).returncode

        while ask("ping") and process.poll() is None:
            time.sleep(0.3)
        yield "start", cpu(process)
        for verb in [], ["ping"], ["signal"]:
            yield " ".join(verb) or "listing", spent(process, lambda: ask(*verb), 3)
        before = cpu(process)
        process.send_signal(signal.SIGTERM)
        yield "stop", finish(process)[0] - before


# What a recorder does in the same time, however much it holds.
CONSTANT = "start", "at rest", "list", "status", "take", "perfctl_snapshot()"
# For each scene and dimension: the usual size, and the commands whose work does not grow with it.
SWEEP = {
    recorder: {"events": (2, "list", "perfctl_snapshot()"), "threads": (300, *CONSTANT),
               "processes": (200, *CONSTANT), "mappings": (500, *CONSTANT),
               "binaries": (50, *CONSTANT), "turns": (500, *CONSTANT),
               "labels": (10, "at rest", "take", "dump", "perfctl_snapshot()")},
    recordings: {"events": (2,), "threads": (200,), "processes": (100,), "mappings": (300,),
                 "binaries": (50,), "turns": (300,)},
    attached: {"threads": (200,), "mappings": (500,)},
    simulated: {"events": (4,), "threads": (1000,), "processes": (1000,), "names": (500,),
                "cgroups": (100,), "CPUs": (25,), "mappings": (1000,), "binaries": (200,),
                "turns": (10000,)},
    marked: {"events": (6,), "threads": (100,), "labels": (500,), "regions": (25,),
             "batches": (10000,)},
    probed: {"events": (2,), "threads": (200,), "processes": (100,), "mappings": (300,),
             "binaries": (50,), "turns": (500,)},
    compared: {"runs": (5,)},
    controlled: {"events": (30,), "threads": (20,), "batches": (2000,)},
    leader: {"events": (30,), "CPUs": (25,), "rows": (200,)},
    daemon: {"sessions": (3,)},
}


def measure(scene, dimension, size):
    with tempfile.TemporaryDirectory(dir=".") as folder, contextlib.chdir(folder):
        os.environ["HOME"] = os.getcwd()
        return dict(scene(dimension, size))


def add(scene, dimension, size, *flat):
    def sweep():
        usual, wide = measure(scene, dimension, size), measure(scene, dimension, 10 * size)
        for name, cost in usual.items():
            limit = FLAT if name in flat else LINEAR
            target(f"{name}: {cost * 1e3:.2f}, {wide[name] * 1e3:.2f} ms (at most {limit})",
                   wide[name] / cost, limit)
    benchmarks.append((f"sweep/{scene.__name__}-{dimension}", f"{size} and {10 * size}", sweep))


for scene, dimensions in SWEEP.items():
    for dimension, row in dimensions.items():
        add(scene, dimension, *row)
