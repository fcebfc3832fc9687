#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Record a simulated machine, and print each thread name's true share of latency.

usage: schedule.py FILE [OPTION...]

Each process alternates a serial and a parallel phase, on CPUs of its own. The lines
printed are SCOPE NAME PERCENT. At each instant, a scope's running threads share it equally.
The line "span idle PERCENT" has the time in which no thread ran. With --oracle, lines for
oracle-SCOPE have the shares from the samples that were not lost, each with its true parallelism.
"""
import argparse
import bisect
import collections
import random

from perfdata import SPAN, Recording, add_options

MS = 10**6
START = 10**9
Run = collections.namedtuple("Run", "start end cpu pid tid name")


def cgroup_of(pid):
    return 1 + pid // 20000


def plan_process(rng, options, pid, cpus):
    end, now = START + int(options.seconds * 1000 * MS), START
    # The main thread either waits for its workers, or works among them.
    joins, serial_bias = rng.random() < 0.5, rng.uniform(1, 2)
    while now < end:
        cpus = rng.sample(cpus, len(cpus))
        stop = now + int(rng.uniform(1, 3) * options.phase * serial_bias * MS)
        yield Run(now, stop, cpus[0], pid, pid, f"{pid}-main")
        now, stop = stop, stop + int(rng.uniform(1, 3) * options.phase * MS)
        for i, cpu in enumerate(cpus[:rng.randint((len(cpus) + 1) // 2, len(cpus))]):
            # Workers are woken, and finish, not quite together.
            if i == 0 and joins:
                yield Run(now, stop, cpu, pid, pid, f"{pid}-main")
            else:
                yield Run(now + rng.randrange(10000), stop - rng.randrange(10000), cpu, pid,
                          pid + 1 + i, f"{pid}-worker")
        pauses = rng.random() < options.pauses
        now = stop + (int(rng.uniform(0, options.pause or options.phase) * MS) if pauses else 0)


def plan(rng, options):
    nr = min(3, options.cpus // 2)
    return sorted(run for i in range(nr) for run in
                  plan_process(rng, options, 10000 * (i + 1), list(range(options.cpus))[i::nr]))


def true_shares(runs, scope_of):
    edges = sorted(edge for run in runs for edge in ((run.start, 1, run), (run.end, -1, run)))
    running, since = collections.defaultdict(collections.Counter), {}
    shares = collections.Counter()
    for time, step, run in edges:
        scope = scope_of(run.pid)
        nr = sum(running[scope].values())
        for name, count in running[scope].items():
            shares[name] += count and (time - since[scope]) * count / nr
        running[scope][run.name] += step
        since[scope] = time
    return {name: 100 * time / sum(shares.values()) for name, time in shares.items()}


def oracle_shares(runs, samples, scope_of):
    starts, ends = collections.defaultdict(list), collections.defaultdict(list)
    for run in runs:
        starts[scope_of(run.pid)].append(run.start)
    for run in sorted(runs, key=lambda run: run.end):
        ends[scope_of(run.pid)].append(run.end)
    names, shares = {run.tid: run.name for run in runs}, collections.Counter()
    for time, pid, tid in samples:
        scope = scope_of(pid)
        shares[names[tid]] += 1 / (bisect.bisect(starts[scope], time) -
                                   bisect.bisect(ends[scope], time))
    return {name: 100 * time / sum(shares.values()) for name, time in shares.items()}


def idle_share(runs):
    idle, busy_until = 0, runs[0].start
    for run in runs:
        idle += max(run.start - busy_until, 0)
        busy_until = max(busy_until, run.end)
    return 100 * idle / (busy_until - runs[0].start)


def cpu_records(rng, options, period, runs):
    """(time, kind, pid, tid, period). Cycles stand still in idle; cpu-clock samples it."""
    left, now = rng.randrange(SPAN), START
    for run in runs:
        if options.event == "cpu-clock" and not options.per_task:
            yield from ((time, "sample", 0, 0, SPAN) for time in range(now + left, run.start, SPAN))
            left = (now + left - run.start) % SPAN
        yield run.start, "in", run.pid, run.tid, 0
        for time in range(run.start + left, run.end, SPAN):
            yield time, "sample", run.pid, run.tid, period
        yield run.end, "out", run.pid, run.tid, 0
        left, now = (run.start + left - run.end) % SPAN, run.end


def bursts(rng, options):
    """For each CPU, the starts and ends of its losses. A burst is on most of them."""
    edges, now = [[] for _ in range(options.cpus)], START
    while options.lost and now < START + options.seconds * 1000 * MS:
        length = rng.uniform(2, 8) * MS
        now += length * (0.8 / (options.lost / 100) - 1) * rng.uniform(0.5, 1.5)
        for own in edges:
            own += [now, now + length] if rng.random() < 0.8 else []
        now += length
    return edges


def surviving(records, edges, delay):
    """Some kernels stamp LOST a moment after the record that follows it in the ring."""
    nr_lost = 0
    for record in records:
        if bisect.bisect(edges, record[0]) % 2:
            nr_lost += 1
            continue
        if nr_lost:
            yield record[0] + delay, "lost", nr_lost, 0, 0
        nr_lost = 0
        yield record


def write(rng, options, runs):
    """Returns the time, pid and tid of each sample in the file that is not of the idle task."""
    recording = Recording(options)
    for pid, tid, name in sorted({run[3:] for run in runs}):
        recording.name(pid, tid, name)
    period = int(SPAN * rng.uniform(1, 4)) if options.event == "cycles" else SPAN
    by_cpu, rounds = collections.defaultdict(list), collections.defaultdict(list)
    for run in runs:
        by_cpu[run.cpu].append(run)
    for cpu, edges in enumerate(bursts(rng, options)):
        records = (record for record in cpu_records(rng, options, period, by_cpu[cpu])
                   if options.switches or record[1] == "sample")
        for record in surviving(records, edges, options.seed % 2 * 400):
            rounds[record[0] // int(options.round * MS)].append((cpu, *record))

    for _, records in sorted(rounds.items()):
        for cpu, time, kind, pid, tid, count in records:
            if kind == "sample":
                recording.sample(time, cpu, pid, tid, count, cgroup_of(pid))
            elif kind == "lost":
                recording.lost(time, cpu, pid)
            else:
                recording.switch(kind == "out", time, cpu, pid, tid)
        recording.round()
    recording.save()
    return ((time, pid, tid) for records in rounds.values()
            for _, time, kind, pid, tid, _ in records if kind == "sample" and tid)


def main():
    parser = argparse.ArgumentParser()
    add_options(parser)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--oracle", action="store_true")
    for name, default in (("seconds", 1), ("phase", 2), ("round", 50), ("lost", 0),
                          ("pauses", 0.2), ("pause", 0)):
        parser.add_argument(f"--{name}", type=float, default=default)
    options = parser.parse_args()

    rng = random.Random(options.seed)
    runs = plan(rng, options)
    samples = write(rng, options, runs)
    for (scope, scope_of) in (("process", int), ("cgroup", cgroup_of), ("all", bool)):
        for name, share in true_shares(runs, scope_of).items():
            print(scope, name, f"{share:.3f}")
    if options.oracle:
        samples = list(samples)
        for (scope, scope_of) in (("process", int), ("all", bool)):
            for name, share in oracle_shares(runs, samples, scope_of).items():
                print(f"oracle-{scope}", name, f"{share:.3f}")
    print(f"span idle {idle_share(runs):.3f}")


if __name__ == "__main__":
    main()
