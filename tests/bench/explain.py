# SPDX-License-Identifier: GPL-2.0
"""How often perf snapshot explain is right about real services, and how long it takes."""
import collections
import contextlib
import json
import os
import random
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path

from harness import OURS, PROGRAMS, STOCK, benchmark, output, show, target
from wall_cost import QUIET, pgbench, port, running, service, wait_for

SCENES = PROGRAMS / "explain-scenes"
TRIALS = int(os.environ.get("TRIALS", 100))
# Other work on the machine has real changes. To leave it out, run in a cgroup, and name that.
WHO = ["-a", *(["-e", "cpu-clock", "-G", os.environ["CGROUP"]] if "CGROUP" in os.environ else [])]
WINDOW = 1.9


@contextlib.contextmanager
def recorder(*options):
    """Yields a function that runs perf snapshot on it."""
    with open("recorder.log", "w") as log, \
         running(OURS, "record", *WHO, "--snapshot-queue=250", *options, stderr=log) as process:
        wait_for(lambda: "Queue of" in Path("recorder.log").read_text())
        yield lambda *words: output(OURS, "snapshot", "-p", process.pid, *words).splitlines()


def run_for(seconds, *command):
    with running(*command) as process:
        time.sleep(seconds)
        process.kill()


def slow_request(name, seconds):
    """The service itself is the culprit. Returns its name."""
    if name == "redis":
        output("redis-cli", "-p", port(), "eval", f"""
            local function now() local t = redis.call('time') return t[1] + t[2] / 1e6 end
            local stop = now() + {seconds}
            while now() < stop do for i = 1, 100000 do end end""", 0)
        return "redis-server"
    subprocess.run(["psql", "-h", os.getcwd(), "-p", port(), "-Upostgres", "-c",
                    f"set statement_timeout = {int(seconds * 1000)}", "-c",
                    "do 'begin loop perform md5(repeat(''x'', 100000)); end loop; end'"], **QUIET)
    return "postgres"


def plant(kind, name, seconds):
    """Returns the culprit's name, when it is time for the take."""
    if kind == "slow request":
        return slow_request(name, seconds)
    if kind == "sha256sum":
        run_for(seconds, "sha256sum", "/dev/zero")
        return kind
    output(SCENES, "swarm" if kind == "swarm" else "hog", "planted", int(seconds * 1000))
    if kind == "earlier burst":
        time.sleep(0.4)
    return "planted"


def load(name, is_full):
    if name == "postgres":
        return *pgbench(), "-n", "-S", "-c", 4, "-T", 600, *([] if is_full else ["-R", 3000])
    return "redis-benchmark", "-p", port(), "-t", "get", "-n", 10**9, "-c", 20 if is_full else 1


def culprit(file):
    rows = output(OURS, "snapshot", "explain", "-j", file, stderr=subprocess.DEVNULL).splitlines()
    return json.loads(rows[0])["comm"] if rows else None


def trials(name, is_full, hertz, count, chance):
    """Yields each snapshot's kind, its true culprit, and its file."""
    kinds, truths = ("hog", "swarm", "earlier burst", "sha256sum", "slow request"), []
    with recorder("-F", hertz, f"--snapshot-window={WINDOW}s") as ask, service(name), \
         running(*load(name, is_full)), running(SCENES, "periodic", "metrics", 600000):
        time.sleep(0.5)
        for kind in (kinds * count)[:count]:
            time.sleep(WINDOW)
            ask("take")
            truths += [("quiet", None), (kind, plant(kind, name, chance.uniform(0.45, 0.7)))]
            ask("take")
        yield from ((*truth, file) for truth, file in zip(truths, ask("dump"), strict=True))


@benchmark("planted incidents and quiet snapshots, beside PostgreSQL and Redis")
def bench_accuracy():
    wrong, chance = collections.Counter(), random.Random(1)
    for name, is_full, hertz in (("postgres", True, 999), ("postgres", False, 99),
                                 ("redis", True, 99), ("redis", False, 999)):
        os.chmod(".", 0o755)
        os.mkdir(f"{name}-{hertz}")
        with contextlib.chdir(f"{name}-{hertz}"):
            for kind, truth, file in list(trials(name, is_full, hertz, TRIALS // 4, chance)):
                if (found := culprit(file)) != truth:
                    wrong[kind == "quiet"] += 1
                    show(f"{name} at {hertz} Hz, {kind}: blamed", found)
    count = TRIALS // 4 * 4
    target("incidents without their culprit first", wrong[False] / count, 0.05,
           f"{wrong[False]} of {count}")
    target("quiet snapshots with a culprit", wrong[True] / count, 0.05, f"{wrong[True]} of {count}")


def cpu_seconds(*command):
    def so_far():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    def once():
        before = so_far()
        subprocess.run([*map(str, command)], check=True, **QUIET)
        return so_far() - before
    return statistics.median(once() for _ in range(5))


def compare(what, file):
    ours = cpu_seconds(OURS, "snapshot", "explain", file)
    theirs = cpu_seconds(STOCK, "report", "--stdio", "-i", file)
    target(f"{what}: {ours:.2f} s against {theirs:.2f} s", ours / theirs, 0.5)


@benchmark("CPU time, against stock perf report on the same file")
def bench_time():
    os.chmod(".", 0o755)
    for graphs in [], ["-g"]:
        os.mkdir(f"graphs{len(graphs)}")
        with contextlib.chdir(f"graphs{len(graphs)}"):
            with recorder(*graphs) as ask, service("postgres"), running(*load("postgres", True)):
                time.sleep(9)
                plant("hog", "postgres", 1)
                file, = ask("dump", *ask("take"))
            compare(f"10 s of PostgreSQL {'with' if graphs else 'without'} -g", file)
    output(sys.executable, "-B", Path(__file__).resolve().parents[1] / "sim/incident.py",
           "perf.data", "--cpus", 256, "--binary", STOCK, "--steady", 100, "--culprit", 10)
    compare("a million samples of 256 CPUs", "perf.data")
