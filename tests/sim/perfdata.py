#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Write a perf.data of made-up records, given on stdin as lines.

usage: perfdata.py FILE [OPTION...]

MICROSECONDS CPU sample|in|out|exit PID TID [PERIOD]
MICROSECONDS CPU kernel PID TID PERIOD      a sample of the second event of --halves or --also
MICROSECONDS CPU fork PID TID PARENT_PID PARENT_TID
MICROSECONDS CPU lost COUNT
round

With --tracepoints, where STATE is R, S, D or X:

MICROSECONDS CPU sched PID TID STATE NEXT_TID       sched_switch
MICROSECONDS CPU arrive PID TID STATE NEXT_TID      the same, as --switch-in adds it
MICROSECONDS CPU wake|interrupt PID TID WOKEN_TID   sched_waking, by that task or on top of it
"""
import argparse
import random
import struct
import subprocess
import sys

import tracepoints

MMAP, LOST, COMM, EXIT, FORK, SAMPLE, SWITCH, SWITCH_CPU_WIDE = 1, 2, 3, 4, 7, 9, 14, 15
ATTR, FINISHED_ROUND, ID_INDEX = 64, 68, 69
TRACING_DATA, NRCPUS, CMDLINE = 1, 7, 11
IP, TID, TIME, CALLCHAIN, CPU, PERIOD, RAW, IDENTIFIER, CGROUP = \
    (1 << bit for bit in (0, 1, 2, 5, 7, 8, 10, 16, 21))
EVENTS = {"cycles": (0, 0), "instructions": (0, 1), "ref-cycles": (0, 9), "cpu-clock": (1, 0),
          "page-faults": (1, 2), "cpu_atom/cycles/": (0, 10 << 32)}
INHERIT, EXCLUDE_USER, EXCLUDE_KERNEL, FREQ, SAMPLE_ID_ALL, CONTEXT_SWITCH = \
    (1 << bit for bit in (1, 4, 5, 10, 18, 26))
HERTZ = 4000
SPAN = 10**9 // HERTZ


def add_options(parser):
    parser.add_argument("file")
    parser.add_argument("--cpus", type=int, default=4)
    parser.add_argument("--event", choices=EVENTS, default="cycles")
    parser.add_argument("--binary", help="samples fall in a hundred of its functions")
    parser.add_argument("--halves", action="store_true", help="EVENT:u and EVENT:k")
    parser.add_argument("--also", choices=EVENTS, help="a second event")
    parser.add_argument("--period", type=int, help="a fixed one, in place of the frequency")
    parser.add_argument("--tracepoints", action="store_true", help="sched's, without --pipe")
    parser.add_argument("--command", default="", help="perf record's options, without --pipe")
    for flag in ("switches", "per-task", "no-cpu", "cgroups", "callchains", "pipe"):
        parser.add_argument(f"--{flag}", action="store_true")


def functions(binary):
    symbols = map(str.split, subprocess.check_output(["nm", binary], text=True).splitlines())
    return random.Random(1).sample([int(line[0], 16) for line in symbols if line[1] == "T"], 100)


def record(kind, misc, body):
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def pack_attr(kind, config, period, fields, flags):
    return struct.pack("<IIQQQQQ", kind, 128, config, period, fields, 0,
                       flags | INHERIT | SAMPLE_ID_ALL).ljust(128, b"\0")


class Recording:
    def __init__(self, options):
        self.options = options
        self.records = []
        self.addresses = functions(options.binary) if options.binary else None
        for event_id in range(1, len(self.attrs()) + 1):
            self.append(ID_INDEX, 0,
                        struct.pack("<QQQqq", 1, event_id, 0, 0, 7 if options.per_task else -1))

    def append(self, kind, misc, body):
        self.records.append(record(kind, misc, body))

    def origin(self, time, cpu, pid, tid):
        return struct.pack("<iiQ", pid, tid, time) + (
            b"" if self.options.no_cpu else struct.pack("<Q", cpu))

    def side_band(self, kind, misc, body, *origin):
        self.append(kind, misc, body + self.origin(*origin) + struct.pack("<Q", 1))

    def name(self, pid, tid, name, time=0):
        self.side_band(COMM, 0, struct.pack("<ii16s", pid, tid, name.encode()), time, 0, pid, tid)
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
        if self.options.cgroups:
            body += struct.pack("<Q", cgroup)
        # The idle task runs only in the kernel.
        self.append(SAMPLE, 2 if tid else 1, body)

    def kernel(self, *fields):
        self.sample(*fields, event_id=2)

    def switch(self, out, *origin):
        if self.options.per_task:
            self.side_band(SWITCH, out << 13, b"", *origin)
        else:
            self.side_band(SWITCH_CPU_WIDE, out << 13, bytes(8), *origin)

    def hit(self, event_id, has_address, payload, *origin):
        self.append(SAMPLE, 1, struct.pack("<QQ", event_id, has_address << 63) +
                    self.origin(*origin) + struct.pack("<Q", 1) + payload)

    def sched(self, time, cpu, pid, tid, state, next_tid):
        self.hit(2, True, tracepoints.switch(tid, state, next_tid), time, cpu, pid, tid)

    def arrive(self, time, cpu, pid, tid, state, next_tid):
        self.hit(2, False, tracepoints.switch(tid, state, next_tid), time, cpu, pid, tid)

    def wake(self, time, cpu, pid, tid, woken, in_interrupt=False):
        """In one task's recording it has no address, nor the ids of an interrupted task."""
        per_task = self.options.per_task
        ids = (0, 0) if per_task and in_interrupt else (pid, tid)
        self.hit(3, not per_task, tracepoints.waking(tid, woken, in_interrupt), time, cpu, *ids)

    def interrupt(self, *fields):
        self.wake(*fields, in_interrupt=True)

    def fork(self, time, cpu, pid, tid, parent_pid, parent_tid):
        self.side_band(FORK, 0, struct.pack("<iiiiQ", pid, parent_pid, tid, parent_tid, time),
                       time, cpu, parent_pid, parent_tid)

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
        flags = FREQ * (not options.period) | CONTEXT_SWITCH * options.switches | excluded
        return pack_attr(*EVENTS[event], options.period or HERTZ, fields, flags)

    def attrs(self):
        options = self.options
        if options.halves:
            return [self.attr(options.event, side) for side in (EXCLUDE_KERNEL, EXCLUDE_USER)]
        if options.tracepoints:
            fields = IP | TID | TIME | CPU | PERIOD | RAW | IDENTIFIER
            return [self.attr(options.event), *(pack_attr(2, config, 1, fields, 0) for config in
                                                (tracepoints.SWITCH_ID, tracepoints.WAKING_ID))]
        return [self.attr(event) for event in (options.event, options.also) if event]

    def pipe(self, data):
        attrs = (record(ATTR, 0, attr + struct.pack("<Q", event_id))
                 for event_id, attr in enumerate(self.attrs(), 1))
        return struct.pack("<8sQ", b"PERFILE2", 16) + b"".join(attrs) + data

    def features(self):
        """By their bits in the header, from the lowest."""
        options, features = self.options, {}
        if options.tracepoints:
            features[TRACING_DATA] = tracepoints.tracing_data()
        features[NRCPUS] = struct.pack("<II", options.cpus, options.cpus)
        if options.command:
            words = ["perf", "record", *options.command.split()]
            features[CMDLINE] = struct.pack("<I", len(words)) + b"".join(
                struct.pack("<I64s", 64, word.encode()) for word in words)
        return features

    def file(self, data):
        """The header, the ids, the attributes, the data (at 256 with one event), the features."""
        attrs, features = self.attrs(), self.features()
        attrs_at, data_at = 104 + 8 * len(attrs), 104 + 152 * len(attrs)
        parts = [struct.pack("<8s12Q", b"PERFILE2", 104, 144, attrs_at, 144 * len(attrs), data_at,
                             len(data), 0, 0, sum(1 << bit for bit in features), 0, 0, 0)]
        parts += [struct.pack("<Q", i + 1) for i in range(len(attrs))]
        parts += [attr + struct.pack("<QQ", 104 + 8 * i, 8) for i, attr in enumerate(attrs)]
        parts.append(data)
        feature_at = data_at + len(data) + 16 * len(features)
        for feature in features.values():
            parts.append(struct.pack("<QQ", feature_at, len(feature)))
            feature_at += len(feature)
        return b"".join([*parts, *features.values()])

    def save(self):
        with open(self.options.file, "wb") as file:
            file.write((self.pipe if self.options.pipe else self.file)(b"".join(self.records)))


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
        time, cpu, *rest = (word if word in tracepoints.STATES else int(word, 0) for word in words)
        if kind not in ("lost", "fork") and rest[1] not in named:
            named.add(rest[1])
            recording.name(*rest[:2], tracepoints.comm_of(rest[1]))
        if kind in ("in", "out"):
            recording.switch(kind == "out", 10**9 + time * 1000, cpu, *rest)
        else:
            getattr(recording, kind)(10**9 + time * 1000, cpu, *rest)
    recording.save()


if __name__ == "__main__":
    main()
