# SPDX-License-Identifier: GPL-2.0
"""The snapshot queue."""
import contextlib
import json
import os
import re
import signal
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from harness import MB, OURS, PROGRAMS, STOCK, benchmark, show, target
from wall_cost import pgbench, port, running, service

# Without -o, stock would write to stdout whenever that is a pipe.
SAMPLING = ["record", "-a", "-g", "-F", "999", "-o", "perf.data"]
WORK = PROGRAMS / "alpha"


def recover(*options):
    subprocess.run([OURS, "snapshot", "recover", *options], check=True, capture_output=True)


class Recorder:
    def __init__(self, *command):
        self.folder = tempfile.TemporaryDirectory()
        self.path = Path(self.folder.name)
        self.process = subprocess.Popen(command, cwd=self.path, stderr=subprocess.DEVNULL,
                                        env={**os.environ, "HOME": self.folder.name})
        self.proc = Path(f"/proc/{self.process.pid}")
        time.sleep(2)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        recover("--discard", "-o", self.path / "perf.data")
        self.folder.cleanup()

    def cpu(self):
        """Seconds on a CPU, of all threads, past ones too: the process's CPU-time clock."""
        return time.clock_gettime(~self.process.pid << 3 | 2)

    def rss(self):
        return 1024 * int(re.search(r"VmRSS:\s*(\d+)", (self.proc / "status").read_text())[1])

    def data_rss(self):
        """Without the pages of code, which come and go."""
        status = (self.proc / "status").read_text()
        return 1024 * sum(map(int, re.findall(r"Rss(?:Anon|Shmem):\s*(\d+)", status)))

    def fds(self):
        return len(os.listdir(self.proc / "fd"))

    def ask(self, *args):
        return subprocess.run([OURS, "snapshot", "--pid", str(self.process.pid), *args],
                              check=True, capture_output=True, text=True).stdout

    def status(self):
        return json.loads(self.ask("status", "-j"))

    def signal(self):
        self.process.send_signal(signal.SIGUSR2)


def ours(*options):
    return Recorder(OURS, *SAMPLING, "--snapshot-queue", *options)


def stock():
    return Recorder(STOCK, *SAMPLING, "--overwrite", "--switch-output", "--switch-max-files=2")


@contextlib.contextmanager
def workload(*args):
    child = subprocess.Popen([WORK, *map(str, args)], stdout=subprocess.PIPE)
    try:
        if args[0] == "crowd":
            child.stdout.readline()
        yield
    finally:
        child.kill()
        child.wait()


@contextlib.contextmanager
def busy_cpus():
    """An idle CPU may be sampled less, or not at all."""
    with contextlib.ExitStack() as stack:
        for _ in os.sched_getaffinity(0):
            stack.enter_context(workload("spin", 900))
        yield


def cost_of_takes(recorders, count, settle, take=Recorder.signal):
    """Each one's median CPU time from a take until it has settled. They take turns."""
    costs = [[] for _ in recorders]
    for i in range(count):
        for recorder, its_costs in zip(recorders, costs):
            # Uneven, so that takes fall anywhere between two drains.
            time.sleep(0.1 + i * 0.037 % 0.2)
            before = recorder.cpu()
            take(recorder)
            time.sleep(settle)
            its_costs.append(recorder.cpu() - before)
    return [statistics.median(its_costs) for its_costs in costs]


@benchmark("Recorder CPU for one take")
def bench_take():
    cost = {}
    for crowd in (10, 2000):
        with workload("crowd", crowd, 900), busy_cpus():
            with stock() as recorder:
                cost["stock", crowd], = cost_of_takes([recorder], 7, 1.5)
            with ours("--snapshot-queue=100", "--snapshot-window=5s") as short, \
                 ours("--snapshot-queue=100", "--snapshot-window=50s") as long:
                time.sleep(50)
                cost[5, crowd], cost[50, crowd] = cost_of_takes([short, long], 41, 0.01)
                command, = cost_of_takes([short], 41, 0, lambda it: it.ask("take"))
                assert long.status()["taken"] == 41 and long.status()["span"] == 50
        show(f"{crowd} processes: stock", f"{cost['stock', crowd] * 1e6:.0f} us")
        for window in (5, 50):
            show(f"{crowd} processes: SIGUSR2, {window} s window",
                 f"{cost[window, crowd] * 1e6:.0f} us")
        show(f"{crowd} processes: perf snapshot take, 5 s window", f"{command * 1e6:.0f} us")

    share = max(cost[5, 2000], cost[50, 2000], command) / cost["stock", 2000]
    target("the dearest of ours to stock's, 2000 processes (at most 1/1000)", share, 1 / 1000,
           f"1/{1 / share:.0f}")
    for what, pair in (("10 and 2000 processes", (cost[5, 10], cost[5, 2000])),
                       ("5 s and 50 s windows", (cost[5, 2000], cost[50, 2000]))):
        target(f"between {what} (at most 2)", max(pair) / min(pair), 2)


def at_rest(recorder):
    time.sleep(10)
    before = recorder.cpu()
    time.sleep(20)
    return (recorder.cpu() - before) / 20 * 100, recorder.rss() / MB


@benchmark("At rest, with 2000 processes")
def bench_rest():
    for name, load in (("idle", contextlib.nullcontext()), ("busy", busy_cpus())):
        with workload("crowd", 2000, 900), load:
            with stock() as recorder:
                cpu, rss = at_rest(recorder)
            show(f"{name}: stock", f"{cpu:.3f}% of a core, RSS {rss:.1f} MB")
            with ours() as recorder:
                cpu, rss = at_rest(recorder)
                held = recorder.status()["memory_window"] / MB
        target(f"{name}: percent of a core (at most 0.1)", cpu, 0.1, f"{cpu:.3f}")
        target(f"{name}: RSS in MB beyond the {held:.1f} of history (at most 9)", rss - held, 9)


@benchmark("At rest, with the machine's usual processes")
def bench_rss():
    with ours() as recorder:
        for name in "at first", "after a dump":
            time.sleep(8)
            rss = recorder.rss()
            status = (recorder.proc / "status").read_text()
            private, history = (1024 * int(re.search(rf"{field}:\s*(\d+)", status)[1])
                                for field in ("RssAnon", "RssShmem"))
            target(f"{name}: RSS in MB beyond the history (at most 6)", (rss - history) / MB, 6,
                   f"{(rss - history) / MB:.1f}, of which {private / MB:.1f} private")
            recorder.ask("take")
            recorder.ask("dump")


LOADS = {
    "idle": lambda: ("sleep", 600),
    "postgres": lambda: (*pgbench(), "-n", "-c", 8, "-T", 600),
    "redis": lambda: ("redis-benchmark", "-p", port(), "-l", "-t", "get,set,lpush,lpop"),
    "compiler": lambda: ("sh", "-c",
                         'trap exit INT; while cc -O2 -D_GNU_SOURCE -c "$0"; do :; done',
                         Path(__file__).resolve().parents[1] / "workloads/wall-scenes.c"),
}


@contextlib.contextmanager
def real_load(name):
    with contextlib.ExitStack() as stack:
        if name in ("postgres", "redis"):
            os.chmod(".", 0o755)
            os.mkdir(name)
            stack.enter_context(contextlib.chdir(name))
            stack.enter_context(service(name))
        with running(*LOADS[name]()) as load:
            yield
            assert load.poll() is None, f"the load of {name} has ended"


@benchmark("History in a given memory")
def bench_packing():
    for name in LOADS:
        with real_load(name), ours("--snapshot-window=1m") as recorder:
            before = recorder.cpu()
            time.sleep(14)
            cpu = (recorder.cpu() - before) / 14 * 100
            recorder.ask("take")
            memory = recorder.status()["memory_window"]
            # Unpacked, history would take at least the size of its records.
            size = json.loads(recorder.ask("list", "-j"))["size"]
        target(f"{name}: its records to its memory (at least 3)", memory / size, 1 / 3,
               f"{size / memory:.1f}")
        target(f"{name}: percent of a core (at most 0.1)", cpu, 0.1, f"{cpu:.3f}")


@benchmark("Outliving a crash")
def bench_store():
    for name, stacks in (("frame pointers", "fp"), ("DWARF", "dwarf")):
        options = ("--call-graph", stacks, "-N")
        with busy_cpus(), ours(*options) as kept, ours(*options, "--snapshot-store=none") as plain:
            time.sleep(10)
            before = kept.cpu(), plain.cpu()
            time.sleep(10)
            with_store, without = kept.cpu() - before[0], plain.cpu() - before[1]

            plain.ask("take")
            start = time.monotonic()
            plain.ask("dump")
            dump = time.monotonic() - start
            kept.process.kill()
            start = time.monotonic()
            recover("-o", kept.path / "perf.data")
            recovery = time.monotonic() - start
        target(f"{name}: CPU time with a store to without (at most 1.25)", with_store / without,
               1.25, f"{with_store / without:.2f}, of {without * 10:.3f}% of a core")
        show(f"{name}: kill and recovery of a window; its dump", f"{recovery:.2f} s; {dump:.2f} s")


@benchmark("Eight snapshots of 30 s, a second apart")
def bench_sharing():
    with busy_cpus(), ours("--snapshot-window=30s") as recorder:
        empty = recorder.data_rss() - recorder.status()["memory_window"]
        time.sleep(30)
        used = []
        for _ in range(8):
            recorder.ask("take")
            used.append((recorder.status()["memory"], recorder.data_rss() - empty))
            time.sleep(1)
    for i, source in enumerate(("status", "growth of RSS")):
        show(f"by {source}: one snapshot, eight",
             f"{used[0][i] / MB:.1f} MB, {used[-1][i] / MB:.1f} MB")
        target(f"by {source}: eight to one (at most 1.4)", used[-1][i] / used[0][i], 1.4)


@benchmark("200,000 processes and 1,000 takes and dumps")
def bench_churn():
    marks = []
    with ours("--snapshot-window=1s") as recorder:
        for cycle in range(1, 1001):
            subprocess.run([WORK, "churn", "200"], check=True)
            recorder.ask("take")
            os.unlink(recorder.ask("dump").strip())
            marks.append((recorder.rss() / MB, recorder.fds()))
        show("records lost", recorder.status()["lost_ring"])
    early, late = ([statistics.median(column) for column in zip(*part)]
                   for part in (marks[100:200], marks[-100:]))
    show("RSS in cycles 100 to 200, and 900 to 1000", f"{early[0]:.1f} MB, {late[0]:.1f} MB")
    show("open files, likewise", f"{early[1]:.0f}, {late[1]:.0f}")
    target("RSS, late to early (at most 1.05)", late[0] / early[0], 1.05)
    target("open files, late to early (at most 1.05)", late[1] / early[1], 1.05)


@benchmark("Dump of a process that has mapped many pages")
def bench_mappings():
    for kind in ("anon", "files"):
        cost = {}
        for count in (20000, 200000):
            with ours() as recorder:
                subprocess.run([PROGRAMS / "maps", kind, str(count)], cwd=recorder.path, check=True,
                               stdout=subprocess.DEVNULL)
                # The first fills the cache of binaries.
                recorder.ask("dump", recorder.ask("take").strip())
                recorder.ask("take")
                listed = json.loads(recorder.ask("list", "-j"))["size"]
                before = recorder.cpu()
                size = os.path.getsize(recorder.ask("dump").strip())
                cost[count] = recorder.cpu() - before
            show(f"{kind}, {count} mappings",
                 f"{cost[count] * 1e3:.1f} ms of CPU; file {size / listed:.2f} of the listed size")
        target(f"{kind}: ten times the mappings (at most 10)", cost[200000] / cost[20000], 10)


def overwrite_time(folder):
    """The median time that cp takes over a large program that has just run."""
    app, new = folder / "app", folder / "new"
    new.write_bytes(WORK.read_bytes() + bytes(32 << 20))
    new.chmod(0o755)
    times = []
    for _ in range(11):
        start = time.monotonic()
        subprocess.run(["cp", new, app], check=True)
        times.append(time.monotonic() - start)
        subprocess.run([app, "spin", "0.3"], check=True, stdout=subprocess.DEVNULL)
    return statistics.median(times[1:])


@benchmark("Overwriting a program of 32 MB that has just run")
def bench_overwrite():
    with tempfile.TemporaryDirectory() as folder:
        alone = overwrite_time(Path(folder))
    with ours() as recorder:
        beside = overwrite_time(recorder.path)
    show("alone, and beside the recorder", f"{alone * 1e3:.1f} ms, {beside * 1e3:.1f} ms")
    target("milliseconds added (at most 50)", (beside - alone) * 1e3, 50)


def timed_dump(recorder):
    """Takes and dumps a snapshot. Returns its file, and the dump's CPU time."""
    recorder.ask("take")
    before = recorder.cpu()
    return recorder.path / recorder.ask("dump").strip(), recorder.cpu() - before


@benchmark("A perf map of a million lines")
def bench_generated_code():
    steps = ["fill", "1000000", "write", "10000000 100 hot\n", "spin", "10000000", "900", "hot"]
    with ours("--snapshot-memory=1G") as recorder, contextlib.ExitStack() as stack:
        timed_dump(recorder)
        before = recorder.cpu()
        child = stack.enter_context(subprocess.Popen([PROGRAMS / "generate", *steps]))
        perf_map = Path(f"/tmp/perf-{child.pid}.map")
        stack.callback(perf_map.unlink)
        stack.callback(child.kill)
        time.sleep(4)
        reading = recorder.cpu() - before
        time.sleep(4)
        following = recorder.cpu() - before - reading
        file, dumping = timed_dump(recorder)
        show("the map, and its copy", f"{perf_map.stat().st_size / MB:.0f} MB, "
             f"{recorder.status()['memory_jit'] / MB:.0f} MB")
        show("CPU time to read it once", f"{reading - following:.2f} s")
        show("percent of a core from then on, with recording", f"{following / 4 * 100:.2f}")
        show("CPU time of a dump", f"{dumping:.2f} s")
        plain = recorder.path / "plain"
        subprocess.run([STOCK, "record", "-q", "-N", "-p", str(child.pid), "-o", plain, "sleep",
                        "1"], check=True)
        for title, data in ("the snapshot", file), ("its own recording", plain):
            start = os.times().children_user + os.times().children_system
            assert " hot" in subprocess.run(
                [STOCK, "--buildid-dir", recorder.path / ".debug", "report", "-i", data, "-g",
                 "none", "--stdio"], check=True, capture_output=True, text=True).stdout
            show(f"stock's report on {title}",
                 f"{os.times().children_user + os.times().children_system - start:.2f} s")
