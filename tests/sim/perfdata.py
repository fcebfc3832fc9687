#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Write a perf.data of made-up records, given on stdin as lines.

usage: perfdata.py FILE [OPTION...]

MICROSECONDS CPU sample|in|out|exit PID TID [PERIOD]
MICROSECONDS CPU kernel PID TID PERIOD      a sample of the second event of --halves
MICROSECONDS CPU lost COUNT
round
"""
import argparse
import random
import struct
import subprocess
import sys

MMAP, LOST, COMM, EXIT, SAMPLE, SWITCH, SWITCH_CPU_WIDE, FINISHED_ROUND, ID_INDEX = \
    1, 2, 3, 4, 9, 14, 15, 68, 69
IP, TID, TIME, CALLCHAIN, CPU, PERIOD, IDENTIFIER, CGROUP = \
    (1 << bit for bit in (0, 1, 2, 5, 7, 8, 16, 21))
EVENTS = {"cycles": (0, 0), "instructions": (0, 1), "ref-cycles": (0, 9), "cpu-clock": (1, 0),
          "page-faults": (1, 2)}
EXCLUDE_USER, EXCLUDE_KERNEL = 1 << 4, 1 << 5
HERTZ = 4000
SPAN = 10**9 // HERTZ


def add_options(parser):
    parser.add_argument("file")
    parser.add_argument("--cpus", type=int, default=4)
    parser.add_argument("--event", choices=EVENTS, default="cycles")
    parser.add_argument("--binary", help="samples fall in a hundred of its functions")
    parser.add_argument("--halves", action="store_true", help="EVENT:u and EVENT:k, with --pipe")
    parser.add_argument("--also", choices=EVENTS, help="a second event, with --pipe")
    parser.add_argument("--period", type=int, help="a fixed one, in place of the frequency")
    for flag in ("switches", "per-task", "no-cpu", "cgroups", "callchains", "pipe"):
        parser.add_argument(f"--{flag}", action="store_true")


def functions(binary):
    symbols = map(str.split, subprocess.check_output(["nm", binary], text=True).splitlines())
    return random.Random(1).sample([int(line[0], 16) for line in symbols if line[1] == "T"], 100)


class Recording:
    def __init__(self, options):
        self.options = options
        self.records = []
        self.addresses = functions(options.binary) if options.binary else None
        for event_id in range(1, len(self.attrs()) + 1):
            self.append(ID_INDEX, 0,
                        struct.pack("<QQQqq", 1, event_id, 0, 0, 7 if options.per_task else -1))

    def append(self, kind, misc, body):
        self.records.append(struct.pack("<IHH", kind, misc, 8 + len(body)) + body)

    def origin(self, time, cpu, pid, tid):
        return struct.pack("<iiQ", pid, tid, time) + (
            b"" if self.options.no_cpu else struct.pack("<Q", cpu))

    def side_band(self, kind, misc, body, *origin):
        self.append(kind, misc, body + self.origin(*origin) + struct.pack("<Q", 1))

    def name(self, pid, tid, name):
        self.side_band(COMM, 0, struct.pack("<ii16s", pid, tid, name.encode()), 0, 0, pid, tid)
        if self.addresses and pid == tid:
            place = struct.pack("<iiQQQ256s", pid, tid, 0, 1 << 30, 0, self.options.binary.encode())
            self.side_band(MMAP, 2, place, 0, 0, pid, tid)

    def sample(self, time, cpu, pid, tid, period=SPAN, cgroup=1, event_id=1):
        """With no binary, a thread is at the address tid, called from the address pid * 0x1000."""
        address = random.choice(self.addresses) if self.addresses else tid
        body = struct.pack("<QQ", event_id, address) + self.origin(time, cpu, pid, tid)
        body += struct.pack("<Q", period)
        if self.options.callchains:
            body += struct.pack("<QqQQQ", 4, -512, tid, pid << 12, pid << 12)
        self.append(SAMPLE, 2, body + (struct.pack("<Q", cgroup) if self.options.cgroups else b""))

    def kernel(self, *fields):
        self.sample(*fields, event_id=2)

    def switch(self, out, *origin):
        if self.options.per_task:
            self.side_band(SWITCH, out << 13, b"", *origin)
        else:
            self.side_band(SWITCH_CPU_WIDE, out << 13, bytes(8), *origin)

    def exit(self, time, cpu, pid, tid):
        self.side_band(EXIT, 0, struct.pack("<iiiiQ", pid, 1, tid, 1, time), time, cpu, pid, tid)

    def lost(self, time, cpu, count):
        self.side_band(LOST, 0, struct.pack("<QQ", 1, count), time, cpu, 0, 0)

    def round(self):
        self.append(FINISHED_ROUND, 0, b"")

    def attr(self, event, excluded=0):
        options = self.options
        fields = IP | TID | TIME | PERIOD | IDENTIFIER | CPU * (not options.no_cpu) | \
            CALLCHAIN * options.callchains | CGROUP * options.cgroups
        # freq, sample_id_all, context_switch
        flags = (not options.period) << 10 | 1 << 18 | options.switches << 26 | excluded
        return struct.pack("<IIQQQQQ", EVENTS[event][0], 128, EVENTS[event][1],
                           options.period or HERTZ, fields, 0, flags).ljust(128, b"\0")

    def attrs(self):
        options = self.options
        if options.halves:
            return [self.attr(options.event, side) for side in (EXCLUDE_KERNEL, EXCLUDE_USER)]
        return [self.attr(event) for event in (options.event, options.also) if event]

    def save(self):
        data, one_id = b"".join(self.records), struct.pack("<Q", 1)
        with open(self.options.file, "wb") as file:
            if self.options.pipe:
                file.write(struct.pack("<8sQ", b"PERFILE2", 16))
                for event_id, attr in enumerate(self.attrs(), 1):
                    file.write(struct.pack("<IHH128sQ", 64, 0, 144, attr, event_id))
                file.write(data)
                return
            # The id is at 104, the attribute at 112, the data at 256. One feature: NRCPUS.
            file.write(struct.pack("<8s12Q", b"PERFILE2", 104, 144, 112, 144, 256, len(data), 0, 0,
                                   1 << 7, 0, 0, 0))
            file.write(one_id + self.attrs()[0] + struct.pack("<QQ", 104, 8) + data)
            file.write(struct.pack("<QQII", 256 + len(data) + 16, 8, *[self.options.cpus] * 2))


def main():
    parser = argparse.ArgumentParser()
    add_options(parser)
    recording = Recording(parser.parse_args())
    named = {0}
    for words in map(str.split, sys.stdin):
        if words == ["round"]:
            recording.round()
            continue
        kind = words.pop(2)
        time, cpu, *rest = (int(word, 0) for word in words)
        if kind != "lost" and rest[1] not in named:
            named.add(rest[1])
            recording.name(*rest[:2], f"t{rest[1]}")
        if kind in ("in", "out"):
            recording.switch(kind == "out", 10**9 + time * 1000, cpu, *rest)
        else:
            getattr(recording, kind)(10**9 + time * 1000, cpu, *rest)
    recording.save()


if __name__ == "__main__":
    main()
