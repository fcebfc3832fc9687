#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Write a snapshot, with the scheduler's records, of a machine that is as wide as asked.

usage: wide.py FILE [OPTION...]

Each CPU has threads of its own, which wake each other in a circle, and have one sample in each
turn. The first CPU is idle for four fifths of the time, so that there is a change to explain.
"""
import argparse
import random
import struct

import perfdata
from incident import LENGTH, ONSET, START, Snapshot

FIRST_TID, MAPPED_AT, MAPPING_SIZE = 1000, 1 << 32, 1 << 16


class Machine(Snapshot):
    def attrs(self):
        first, *others = super().attrs()
        return [first, *others, *[self.attr("page-faults")] * (self.options.events - 1)]

    def pid_of(self, tid):
        return tid and FIRST_TID + (tid - FIRST_TID) % self.options.processes

    def introduce(self):
        options = self.options
        for tid in range(FIRST_TID, FIRST_TID + options.threads):
            self.name(self.pid_of(tid), tid, f"name-{tid % options.names}")
        for number in range(options.cgroup_count):
            self.cgroup(1 + number, f"/service-{number}")
        self.addresses = [MAPPED_AT + i * MAPPING_SIZE for i in range(options.mappings)]
        for pid in range(FIRST_TID, FIRST_TID + options.processes):
            for i, address in enumerate(self.addresses):
                place = struct.pack("<iiQQQ32s", pid, pid, address, MAPPING_SIZE, 0,
                                    f"/absent/lib{i % options.binaries}.so".encode())
                self.side_band(perfdata.MMAP, 2, place, 0, 0, pid, pid)

    def turn(self, start, span, cpu, before, tid, following):
        pid, extra = self.pid_of(tid), random.randrange(self.options.events)
        self.sched(start, cpu, self.pid_of(before), before, "S" if before else "R", tid)
        self.sample(start + span // 2, cpu, pid, tid, span, 1 + pid % self.options.cgroup_count)
        if extra:
            self.sample(start + span // 2, cpu, pid, tid, 1, 1, event_id=3 + extra)
        self.wake(start + span * 3 // 4, cpu, pid, tid, following)

    def run(self):
        options = self.options
        steps, running = options.turns // options.cpus, [0] * options.cpus
        span = LENGTH // steps
        circles = [range(FIRST_TID + cpu, FIRST_TID + options.threads, options.cpus)
                   for cpu in range(options.cpus)]
        for step in range(steps):
            for cpu, circle in enumerate(circles):
                if cpu or step * span >= ONSET:
                    tid, following = circle[step % len(circle)], circle[(step + 1) % len(circle)]
                    self.turn(START + step * span + cpu, span, cpu, running[cpu], tid, following)
                    running[cpu] = tid
            if step % 100 == 99:
                self.round()


def main():
    parser = argparse.ArgumentParser()
    perfdata.add_options(parser)
    for name, default in (("turns", 5000), ("threads", 200), ("processes", 4), ("names", 10),
                          ("cgroup-count", 2), ("mappings", 4), ("binaries", 4), ("events", 1)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.set_defaults(event="cpu-clock", tracepoints=True, cgroups=True, command="-a",
                        trigger="trigger = command")
    random.seed(1)
    machine = Machine(parser.parse_args())
    machine.introduce()
    machine.run()
    machine.save()


if __name__ == "__main__":
    main()
