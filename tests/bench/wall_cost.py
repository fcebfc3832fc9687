# SPDX-License-Identifier: GPL-2.0
"""What perf wall record costs real services and their neighbours, beside offcputime."""
import contextlib
import os
import random
import re
import signal
import socket
import statistics
import subprocess
import time
from pathlib import Path

from harness import MB, OURS, STOCK, benchmark, cost, output, show, target

SERVICE = Path(__file__).resolve().parents[1] / "workloads/wall-service.sh"
ROUNDS = int(os.environ.get("ROUNDS", 21))
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(condition)
        time.sleep(0.01)


@contextlib.contextmanager
def running(*command, **options):
    with subprocess.Popen([*map(str, command)], **{**QUIET, **options}) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)


def port():
    return Path("port").read_text().strip()


def answers(name):
    if not Path("port").exists() or not port():
        return False
    if name == "postgres":
        return not subprocess.run(["pg_isready", "-h", os.getcwd(), "-p", port()],
                                  **QUIET).returncode
    with socket.socket() as probe:
        return not probe.connect_ex(("127.0.0.1", int(port())))


@contextlib.contextmanager
def service(name):
    with running(SERVICE, name) as server:
        wait_for(lambda: answers(name))
        if name == "postgres":
            output(*pgbench(), "-i", "-s", 5, "-q", stderr=subprocess.DEVNULL)
        yield server.pid


def pgbench():
    return "env", "PGDATABASE=postgres", "pgbench", "-h", os.getcwd(), "-p", port(), "-Upostgres"


def load_postgres(seconds=1):
    text = output(*pgbench(), "-n", "-S", "-c", 8, "-j", 2, "-T", seconds)
    return float(re.search(r"tps = ([\d.]+)", text)[1])


def load_redis():
    text = output("redis-benchmark", "-p", port(), "-t", "get", "-n", 100000, "--csv")
    return float(re.search(r'"GET","([\d.]+)', text)[1])


def load_nginx():
    text = output("wrk", "-t", 1, "-c", 50, "-d", 1, f"http://127.0.0.1:{port()}/")
    return float(re.search(r"Requests/sec: *([\d.]+)", text)[1])


@contextlib.contextmanager
def wall_record(pid):
    """Yields once it is recording."""
    commands, to_perf = os.pipe()
    from_perf, acks = os.pipe()
    with running(OURS, "wall", "record", "--tree", "-p", pid, "--control", f"fd:{commands},{acks}",
                 pass_fds=(commands, acks)):
        os.close(acks)
        os.write(to_perf, b"ping\n")
        os.read(from_perf, 16)
        yield
    for end in commands, to_perf, from_perf:
        os.close(end)


@contextlib.contextmanager
def offcputime(pid):
    """It takes one process, or else all."""
    with running("stdbuf", "-oL", "/usr/sbin/offcputime", *(["-p", pid] if pid else ["-u"]),
                 stdout=open("offcputime.out", "w")) as tool:
        wait_for(lambda: "bpf_link" in subprocess.run(
            ["ls", "-l", f"/proc/{tool.pid}/fd"], capture_output=True, text=True).stdout)
        yield


def losses(load, recorders, rounds):
    """Each one's median loss of throughput in percent, against none in the same round."""
    recorders = {"": contextlib.nullcontext, **recorders}
    results = []
    for _ in range(rounds):
        results.append({})
        for name in random.sample(sorted(recorders), len(recorders)):
            with recorders[name]():
                results[-1][name] = load()
    show("without a recorder, a second", f"{statistics.median(r[''] for r in results):.0f}")
    return {name: [100 - 100 * result[name] / result[""] for result in results]
            for name in recorders}


def with_error(values):
    low, _, high = statistics.quantiles(values)
    return f"{statistics.median(values):.1f} ±{(high - low) / len(values) ** 0.5:.1f}"


def check_file():
    text = output(STOCK, "report", "--stats", stderr=subprocess.DEVNULL)
    times = output(STOCK, "report", "--header-only", stderr=subprocess.DEVNULL)
    seconds = float(re.search(r"sample duration : *([\d.]+)", times)[1]) / 1000
    target("the file, MB a second (at most 5)", os.path.getsize("perf.data") / MB / seconds, 5)
    target("LOST records (none)", text.count(" LOST"), 0)


def compare(name, load, peer_pid):
    with service(name) as pid:
        lost = losses(load, {"ours": lambda: wall_record(pid),
                             "peer": lambda: offcputime(peer_pid(pid))}, ROUNDS)
    ours, peer = statistics.median(lost["ours"]), statistics.median(lost["peer"])
    target("throughput lost, % (at most 6)", ours, 6, with_error(lost["ours"]))
    target(f"the same for offcputime, % (over {2 * ours:.1f})", 2 * ours, peer,
           with_error(lost["peer"]))
    check_file()


@benchmark("perf wall record on PostgreSQL under pgbench -S")
def bench_postgres():
    compare("postgres", load_postgres, lambda pid: None)


@benchmark("perf wall record on Redis under redis-benchmark")
def bench_redis():
    compare("redis", load_redis, lambda pid: pid)


@benchmark("perf wall record on nginx under wrk")
def bench_nginx():
    compare("nginx", load_nginx, lambda pid: output("pgrep", "-P", pid).strip())


def load_pipe(*prefix):
    text = output(*prefix, STOCK, "bench", "sched", "pipe", "-l", 50000)
    return float(re.search(r"(\d+) ops/sec", text)[1])


@benchmark("an unrelated perf bench sched pipe, beside perf wall record and offcputime")
def bench_neighbour():
    with running("sleep", 3600) as idle:
        for what, prefix in ("as it comes", ()), ("on one CPU", ("taskset", "-c", 0)):
            lost = losses(lambda: load_pipe(*prefix),
                          {"ours": lambda: wall_record(idle.pid),
                           "peer": lambda: offcputime(idle.pid)}, ROUNDS)
            target(f"{what}: slower by, % (at most 3)", statistics.median(lost["ours"]), 3,
                   with_error(lost["ours"]))
            show(f"{what}: the same for offcputime, %", with_error(lost["peer"]))


@benchmark("report and export of a minute of PostgreSQL under pgbench -S")
def bench_minute():
    with service("postgres") as pid, wall_record(pid):
        load_postgres(60)
    check_file()
    for words in ("report", "report --by path", "report --by preemptor", "export",
                  "export --format=trace-json"):
        seconds, megabytes = cost(OURS, "wall", *words.split())
        target(f"{words}: seconds (under 5)", seconds, 5)
        target(f"{words}: MB (under 200)", megabytes, 200, f"{megabytes:.0f}")
