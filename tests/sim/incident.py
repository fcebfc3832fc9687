#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Write a snapshot of ten seconds, in whose last two a culprit runs beside a steady service.

usage: incident.py FILE [OPTION...]
"""
import argparse
import os
import random
import struct

import perfdata

START, LENGTH, ONSET = 100 * 10**9, 10 * 10**9, 8 * 10**9
TRIGGER_DAY = 1_800_000_000 * 10**9
CLOCK_DATA, CGROUP = 29, 19
SERVICE, CULPRIT = 1000, 2000


def string(text):
    padded = text.ljust(len(text) // 64 * 64 + 64, b"\0")
    return struct.pack("<I", len(padded)) + padded


class Snapshot(perfdata.Recording):
    def name(self, pid, tid, name, time=0):
        """The name need not be UTF-8."""
        super().name(pid, tid, "", time)
        self.side_band(perfdata.COMM, 0, struct.pack("<ii16s", pid, tid, os.fsencode(name)),
                       time, 0, pid, tid)

    def cgroup(self, number, path):
        self.side_band(CGROUP, 0, struct.pack("<Q256s", number, os.fsencode(path)), 0, 0, 0, 0)

    def features(self):
        line = f"id = 7, time = {(START + LENGTH) / 1e9:.6f}, {self.options.trigger}"
        words = [b"perf", b"record", *os.fsencode(self.options.command).split(),
                 os.fsencode("\n# snapshot : " + line)]
        return {**super().features(),
                perfdata.CMDLINE: struct.pack("<I", len(words)) + b"".join(map(string, words)),
                CLOCK_DATA: struct.pack("<IIQQ", 1, 1, TRIGGER_DAY, START + LENGTH)}


def run(snapshot, cpu, pid, start, chance):
    """Yields the samples of a thread that runs to the end, at 3 GHz if those are of cycles."""
    options, time = snapshot.options, START + start
    is_clock = options.event == "cpu-clock"
    while True:
        span = 10**9 // options.hertz
        # The kernel's period of cycles varies.
        span = span if is_clock else int(span * chance.uniform(0.2, 1.8))
        time += span
        if time > START + LENGTH:
            return
        yield time, cpu, pid, pid, span if is_clock else 3 * span, 1 + (pid >= CULPRIT)


def main():
    parser = argparse.ArgumentParser()
    perfdata.add_options(parser)
    parser.add_argument("--hertz", type=int, default=1000)
    parser.add_argument("--steady", type=int, default=2, help="the service's CPUs")
    parser.add_argument("--culprit", type=int, default=1, help="the culprit's CPUs")
    parser.add_argument("--split", action="store_true", help="the second event has the culprit")
    parser.add_argument("--name", default="culprit", help="also that of its cgroup")
    parser.add_argument("--trigger", default="trigger = command")
    parser.add_argument("--lose", type=float, default=0, help="so many seconds, from 0.2")
    options = parser.parse_args()
    snapshot, chance, samples = Snapshot(options), random.Random(1), []

    snapshot.cgroup(1, "/service")
    snapshot.cgroup(2, "/" + options.name * 12)
    for cpu in range(options.steady + options.culprit):
        is_steady = cpu < options.steady
        pid = (SERVICE if is_steady else CULPRIT) + cpu
        snapshot.name(pid, pid, "service" if is_steady else options.name)
        samples += run(snapshot, cpu, pid, 0 if is_steady else ONSET, chance)
    lost = [0] * options.cpus
    for number, sample in enumerate(sorted(samples)):
        time, cpu = sample[:2]
        if 0.2 < (time - START) / 1e9 < 0.2 + options.lose:
            lost[cpu] += 1
            continue
        if lost[cpu]:
            snapshot.lost(time, cpu, lost[cpu])
            lost[cpu] = 0
        snapshot.sample(*sample, event_id=1 + (options.split and cpu >= options.steady))
        if options.also and not options.split:
            snapshot.kernel(*sample)
        if not number % 10000:
            snapshot.round()
    snapshot.save()


if __name__ == "__main__":
    main()
