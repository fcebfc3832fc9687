# SPDX-License-Identifier: GPL-2.0
"""Reading DWARF recordings, beside mainline's perf, or beside stock if that is not built."""
import os
import subprocess
import sys
from pathlib import Path

from harness import BUILD, OURS, STOCK, benchmark, output, show, target

MAINLINE = BUILD / "mainline/stock/bin/perf"
PEER = MAINLINE if MAINLINE.exists() else STOCK
PEER_NAME = "mainline" if PEER == MAINLINE or BUILD.name == "mainline" else "stock"
PYTHON_JOB = """import json, re
for _ in range({}):
    text = json.dumps({{str(n): [n, "x" * n] for n in range(30)}})
    sorted(json.loads(text)), re.findall("[0-9]+", text)
"""
CXX_SOURCE = '#include <regex>\nbool f(char *s) { return std::regex_match(s, std::regex("a+")); }\n'
COMMANDS = (("script",), ("script", "--no-inline"), ("report", "--stdio"))


def cpu_time(*command):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(status, command)
    return usage.ru_utime + usage.ru_stime


def record(*workload):
    subprocess.run([STOCK, "record", "-q", "-e", "cpu-clock", "-F", "10000", "-m", "16M", "-o",
                    "perf.data", "--call-graph", "dwarf", "--", *workload], check=True,
                   stdout=subprocess.DEVNULL)


def compare(script_limit):
    show("samples", output(OURS, "script", "-G", "-F", "tid").count("\n"))
    for command in COMMANDS:
        runs = [(cpu_time(PEER, *command), cpu_time(OURS, *command)) for _ in range(5)]
        peer, ours = map(min, zip(*runs))
        limit = script_limit if command[0] == "script" else 1.2
        show(f"perf {' '.join(command)}: {PEER_NAME}, ours", f"{peer:.2f} s, {ours:.2f} s")
        target(f"ours to {PEER_NAME}'s (at most {limit})", ours / peer, limit)
    show("perf script without call chains: ours",
         f"{min(cpu_time(OURS, 'script', '-G') for _ in range(5)):.2f} s")


@benchmark("a short Python job, for which loading symbols is most of the work")
def bench_short():
    record(sys.executable, "-c", PYTHON_JOB.format(3000))
    compare(1.2)


@benchmark("a long Python job")
def bench_python():
    record(sys.executable, "-c", PYTHON_JOB.format(150000))
    compare(0.5)


@benchmark("a C++ compiler, whose stacks are deep and seldom repeat")
def bench_compiler():
    Path("regex.cc").write_text(CXX_SOURCE)
    record("c++", "-O2", "-c", "regex.cc")
    compare(0.5)


@benchmark("a thousand short processes")
def bench_processes():
    record("sh", "-c", "for i in $(seq 500); do ls /usr | sort; done")
    compare(0.5)


@benchmark("perf itself, which has full debug information")
def bench_debug_info():
    record(sys.executable, "-c", PYTHON_JOB.format(50000))
    os.rename("perf.data", "input.data")
    record(STOCK, "report", "-i", "input.data", "--no-inline", "--stdio")
    compare(0.5)
