# SPDX-License-Identifier: GPL-2.0
"""Batches."""
import json
import os
import subprocess
from pathlib import Path
from statistics import median

from harness import BUILD, OURS, PROGRAMS, STOCK, benchmark, cost, output, show, target

EVENTS = ["-e", "task-clock,page-faults,context-switches,cpu-migrations"]
RECORD = [OURS, "batch", "record", "--quiet", *EVENTS]
COST, BATCHES = PROGRAMS / "batch-cost", PROGRAMS / "batches"


def perf_stat(*command):
    return lambda ctl, ack: [*command, "-D", -1, *EVENTS, "--control", f"fd:{ctl},{ack}", "--"]


SERVERS = perf_stat(STOCK, "stat"), perf_stat(OURS, "stat", "--batch"), \
    lambda ctl, ack: [COST, "serve", ctl, ack]


def toggle_cost(server, server_cpus, client_cpus):
    ctl, ack = os.pipe(), os.pipe()
    with open("rows", "w") as rows:
        text = output("taskset", "-c", server_cpus, *server(ctl[0], ack[1]),
                      "taskset", "-c", client_cpus, COST, "control", ctl[1], ack[0],
                      pass_fds=ctl + ack, stderr=rows)
    for fd in ctl + ack:
        os.close(fd)
    return float(text) / 1000


@benchmark("enable and disable, with their acks; the floor only reads the counters and acks")
def bench_control():
    cpus = sorted(os.sched_getaffinity(0))
    anywhere = ",".join(map(str, cpus))
    for name, *places in (("unpinned", anywhere, anywhere), ("on one CPU", cpus[0], cpus[0]),
                          ("on two CPUs", cpus[0], cpus[-1])):
        runs = [[toggle_cost(server, *places) for server in SERVERS] for _ in range(11)]
        show(f"{name}: stock, ours, the floor",
             ", ".join(f"{median(side):.1f} us" for side in zip(*runs)))
        ours, floor = (median(run[i] / run[0] for run in runs) for i in (1, 2))
        show(f"{name}: the floor to stock's", f"{floor:.2f}")
        target(f"{name}: ours to stock's (at most 0.5)", ours, 0.5)


def nr_stored():
    return json.loads(output(OURS, "batch", "report", "-j", "-e", "duration"))["count"]


@benchmark("libperfctl")
def bench_library():
    ours, bare, ratio = map(float, output(*RECORD, "--", COST, "library").split())
    show("two bare grouped reads, a batch", f"{bare:.0f} ns, {ours:.0f} ns")
    target("a batch to the reads (at most 1.25)", ratio, 1.25)
    target("ns for a call without perf (at most 3)", float(output(COST, "idle")), 3)

    show("batches a second, for 20 s", output(*RECORD, "--", COST, "rate", 2e5, 4000000).strip())
    dropped = 4000000 - nr_stored()
    target("of these, dropped (none)", dropped, 0, str(dropped))


@benchmark("libperfctl beside PAPI's high-level regions")
def bench_papi():
    # PAPI counts nothing on a CPU that its libpfm does not know. PAPI_DIR names a newer one.
    papi = os.environ.get("PAPI_DIR")
    flags = [f"-I{papi}/include", f"-L{papi}/lib", f"-Wl,-rpath,{papi}/lib"] if papi else []
    output("cc", "-O2", Path(__file__).parent.parent / "workloads/batch-papi.c", *flags,
           f"-I{BUILD}/include", BUILD / "lib/libperfctl.a", "-lpapi", "-o", "batch-papi")
    events = "perf::TASK-CLOCK,perf::PAGE-FAULTS,perf::CONTEXT-SWITCHES,perf::CPU-MIGRATIONS"
    try:
        text = output(*RECORD, "--", "env", f"PAPI_EVENTS={events}", "./batch-papi")
    except subprocess.CalledProcessError:
        target("PAPI counts on this CPU", 1, 0, "no; set PAPI_DIR to a newer PAPI's prefix")
        return
    rounds = [[float(ns) for ns in line.split()] for line in text.splitlines()]
    show("ns for PAPI, begin and end, next, a region",
         ", ".join(f"{median(side):.0f}" for side in zip(*rounds)))
    batch, following, region = (median(ns[i] / ns[0] for ns in rounds) for i in (1, 2, 3))
    show("begin and end, and a region, to PAPI's", f"{batch:.2f}, {region:.2f}")
    target("perfctl_batch_next to PAPI's (at most 0.33)", following, 0.33)


@benchmark("--function beside a bare uprobe and its return probe")
def bench_probes():
    for function, kind in (("batched", "self-contained"), ("indirect", "calls through a pointer")):
        text = output(*RECORD, "--function", function, "--", PROGRAMS / "batch-probe-cost",
                      function)
        rounds = [[float(ns) for ns in line.split()] for line in text.splitlines()]
        show(f"{kind}: CPU ns of the bare probes, of a batch",
             ", ".join(f"{median(side):.0f}" for side in zip(*rounds)))
        target(f"{kind}: a batch to the probes (at most 1.5)",
               median(b / a for a, b in rounds), 1.5)
        dropped = 2000 * len(rounds) - nr_stored()
        target(f"{kind}: batches dropped (none)", dropped, 0, str(dropped))


@benchmark("Ten million batches")
def bench_scale():
    few, many = (cost(*RECORD, "--", BATCHES, "lib", f"repeat={nr}", "begin=rx", "end=32")[1]
                 for nr in (500000, 10000000))
    show("RSS for half a million, and for all", f"{few:.1f} MB, {many:.1f} MB")
    target("all to half a million (at most 1.05)", many / few, 1.05)
    show("batches stored, bytes for each",
         f"{nr_stored()}, {os.path.getsize('perf.batch') / nr_stored():.1f}")
    seconds, rss = cost(OURS, "batch", "report")
    target(f"seconds for the report, in {rss:.0f} MB (at most 10)", seconds, 10)
