# SPDX-License-Identifier: GPL-2.0
"""perf export beside perf script alone, whose output a flame graph would still have to fold."""
import contextlib
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

from harness import MB, OURS, STOCK, benchmark, cost, output, show, target
from unwind import CXX_SOURCE, PYTHON_JOB, cpu_time

SECONDS = int(os.environ.get("EXPORT_SECONDS", 10))
SERVICE = Path(__file__).resolve().parent.parent / "workloads/wall-service.sh"
NODE_JOB = """const f = n => n < 2 ? JSON.stringify({n}).length : f(n - 1) + f(n - 2);
for (const end = Date.now() + 1000 * process.argv[1]; Date.now() < end;) f(20);"""
CROWD = r"""#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
static void dive(int n) { if (n) dive(n - 1); else for (volatile int i = 0; i < 150000; i++); }
static void *work(void *arg) { for (;; usleep(2000000)) dive((long)arg % 40); }
int main(int argc, char **argv)
{
    int fd = open(argv[0], O_RDONLY);
    pthread_t thread;
    for (long i = 0; i < 5000; i++) pthread_create(&thread, NULL, work, (void *)i);
    for (int i = 0; i < 20000; i++) {
        mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
        usleep(atoi(argv[1]) * 25);
    }
}
"""


def record(graph, *workload, options=()):
    subprocess.run([OURS, "record", "-q", "-e", "cpu-clock", "-F", "20000", "-m", "8M", "-o",
                    "perf.data", "--call-graph", graph, *options, "--", *map(str, workload)],
                   check=True, stdout=subprocess.DEVNULL)


def best(*command, runs=3):
    return min(cpu_time(*command, "-i", "perf.data") for _ in range(runs))


def compare(graph, has_target=True):
    samples = re.search(r"SAMPLE events: +(\d+)", output(OURS, "report", "--stats"))
    show(f"{graph}: samples, file", f"{samples[1]}, {os.path.getsize('perf.data') / MB:.0f} MB")
    export = best(OURS, "export")
    show("perf export: CPU time, RSS",
         f"{export:.2f} s, {cost(OURS, 'export', '-i', 'perf.data')[1]:.0f} MB")
    # Stock 6.12 takes minutes for the inlined calls.
    peers = {"our": best(OURS, "script"), "stock's": best(STOCK, "script", "--no-inline", runs=1)}
    for name, script in peers.items():
        if has_target:
            target(f"to {name} perf script, of {script:.2f} s (at most 0.5)", export / script, 0.5)
        else:
            show(f"to {name} perf script, of {script:.2f} s", f"{export / script:.2f}")
    for kind in ("folded", "pprof"):
        cost(OURS, "export", "-i", "perf.data", "--format", kind, "-o", kind)
    show("folded, pprof", ", ".join(f"{os.path.getsize(kind) / 1024:.0f} KB"
                                    for kind in ("folded", "pprof")))


def both_graphs(*workload, options=(), has_target=True):
    for graph in ("fp", "dwarf"):
        record(graph, *workload, options=options)
        compare(graph, has_target)


@contextlib.contextmanager
def service(name):
    """Gives its pid and its port."""
    with subprocess.Popen([SERVICE, name], stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL) as server:
        try:
            time.sleep(5)
            yield server.pid, Path("port").read_text().strip()
        finally:
            server.send_signal(signal.SIGINT)


@benchmark("PostgreSQL under pgbench")
def bench_postgres():
    with service("postgres") as (pid, port):
        pgbench = ("pgbench", "-h", os.getcwd(), "-p", port, "-U", "postgres")
        subprocess.run([*pgbench, "-iq", "postgres"], check=True, stderr=subprocess.DEVNULL)
        both_graphs(*pgbench, "-nS", "-c8", f"-T{SECONDS}", "postgres", options=("-p", str(pid)))


@benchmark("Redis under redis-benchmark")
def bench_redis():
    with service("redis") as (pid, port):
        both_graphs("sh", "-c", f"timeout {SECONDS} redis-benchmark -p {port} -l -q -P 16; :",
                    options=("-p", str(pid)))


@benchmark("Node, with a perf map")
def bench_node():
    for graph in ("fp", "dwarf"):
        record(graph, "sh", "-c", 'echo $$ >>pids; exec "$@"', "sh",
               "node", "--perf-basic-prof", "-e", NODE_JOB, SECONDS)
        # perf script does not unwind through generated code, so it has far fewer frames.
        compare(graph, has_target=graph == "fp")
    for pid in Path("pids").read_text().split():
        os.remove(f"/tmp/perf-{pid}.map")


@benchmark("5,000 threads, and 20,000 mappings that come while they run")
def bench_crowd():
    Path("crowd.c").write_text(CROWD)
    output("cc", "-fno-omit-frame-pointer", "-pthread", "crowd.c", "-o", "crowd")
    both_graphs("./crowd", SECONDS)


@benchmark("a few seconds of a compiler, for which loading symbols is much of the work")
def bench_short():
    Path("regex.cc").write_text(CXX_SOURCE)
    both_graphs("c++", "-O2", "-c", "regex.cc", has_target=False)


@benchmark("the same job for ten times as long")
def bench_memory():
    for options in ((), ("-z",)):
        peaks = []
        for rounds in (3000 * SECONDS, 30000 * SECONDS):
            record("dwarf", sys.executable, "-c", PYTHON_JOB.format(rounds), options=options)
            peaks.append(cost(OURS, "export", "-i", "perf.data")[1])
        show(f"RSS {' '.join(options)}: short, long; perf script's",
             "{:.0f} MB, {:.0f} MB; {:.0f} MB".format(*peaks, cost(OURS, "script")[1]))
        target("long to short (at most 1.5)", peaks[1] / peaks[0], 1.5)
