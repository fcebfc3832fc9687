#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Write a made-up recording in the format of perf 7.3, or of a later one.

Prints the samples in order, as lines of TID SECONDS PERIOD ADDRESS...
"""
import argparse
import random
import struct

from perfdata import (ATTR, CALLCHAIN, FINISHED_ROUND, IDENTIFIER, IP, NRCPUS, PERIOD, RAW, SAMPLE,
                      TID, TIME)

CALLCHAIN_DEFERRED, EVENT_UPDATE, FEATURE, COMPRESSED, COMPRESSED2 = 22, 78, 80, 81, 83
HOSTNAME, EVENT_DESC, COMPRESSION, E_MACHINE, CLN_SIZE, LAST_FEATURE = 3, 12, 27, 33, 34, 35
SAMPLE_ID_ALL, DEFER_CALLCHAIN, DEFER_OUTPUT = 18, 38, 39
KERNEL, USER, USER_DEFERRED = (2**64 - number for number in (128, 512, 640))
CPU_CLOCK, BPF_OUTPUT, UPDATE_NAME = 0, 10, 2
ID, PID, RINGS, RING_SIZE = 7, 99, 3, 1 << 19


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--samples", type=int, default=300)
    parser.add_argument("--attr-size", type=int, default=144)
    parser.add_argument("--attr-end", type=int, default=0, help="the attribute's last word")
    parser.add_argument("--field", type=int, help="one more bit of sample_type")
    parser.add_argument("--compress", type=int, choices=(COMPRESSED, COMPRESSED2))
    parser.add_argument("--lose", type=float, default=0, help="this share of the deferred stacks")
    parser.add_argument("--record", type=int, action="append", default=[], help="one of this type")
    parser.add_argument("--feature", type=int, help="one more")
    parser.add_argument("--damage", choices=("attr", "stack", "short", "compressed", "zstd", "raw"))
    for flag in ("pipe", "big-endian", "defer", "off-cpu"):
        parser.add_argument(f"--{flag}", action="store_true")
    return parser.parse_args()


class Recording:
    def __init__(self, options):
        self.options = options
        self.name = b"offcpu-time" if options.off_cpu else b"made-up"
        self.random = random.Random(options.seed)
        # Of each thread that is in the kernel: the cookie, the user stack, and whether it is lost.
        self.entries = {}
        self.timed = []

    def pack(self, layout, *values):
        return struct.pack("<>"[self.options.big_endian] + layout, *values)

    def words(self, *values):
        return self.pack(f"{len(values)}Q", *values)

    def record(self, kind, body, misc=0):
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def number(self, kind, value):
        """A size or a count, which is far too large where the file is to be damaged."""
        return value + 60000 * (self.options.damage == kind)

    def attr(self):
        options = self.options
        fields = IDENTIFIER | IP | TID | TIME | PERIOD | (RAW if options.off_cpu else CALLCHAIN)
        fields |= 1 << options.field if options.field else 0
        bits = [SAMPLE_ID_ALL] + [DEFER_CALLCHAIN, DEFER_OUTPUT] * options.defer
        flags = sum(1 << (63 - bit if options.big_endian else bit) for bit in bits)
        start = self.pack("II5Q", 1, self.number("attr", options.attr_size),
                          BPF_OUTPUT if options.off_cpu else CPU_CLOCK, 1, fields, 0, flags)
        return start.ljust(options.attr_size - 8, b"\0") + self.words(options.attr_end)

    def addresses(self, base):
        return [base + self.random.randrange(1 << 20) for _ in range(self.random.randint(1, 9))]

    def add_sample(self, time, tid, period, address, rest, misc):
        self.timed.append((time, self.record(SAMPLE, self.words(ID, address) + self.pack(
            "IIQQ", PID, tid, time, period) + rest, misc)))

    def off_cpu(self, time, tid, period):
        stack = self.addresses(1 << 24)
        raw = self.pack("II", PID, tid) + self.words(period, self.number("raw", len(stack) + 1),
                                                     USER, *stack, 0)
        self.add_sample(time, 0, 0, 0, self.pack("I", len(raw) + 4) + raw + bytes(4), 2)
        return stack

    def write_stack(self, time, tid):
        cookie, stack, is_lost = self.entries[tid]
        body = self.words(cookie, self.number("stack", len(stack)), *stack)
        body += self.pack("IIQQ", PID, tid, time, ID)
        if not is_lost:
            self.timed.append((time, self.record(
                CALLCHAIN_DEFERRED, body[:8] if self.options.damage == "short" else body, 2)))

    def enter_kernel(self, time, tid):
        self.entries[tid] = (self.random.randrange(RINGS) << 32 | time // 1000,
                             self.addresses(1 << 24), self.random.random() < self.options.lose)

    def sample(self, time, tid, period):
        """A thread's stack is written just before or just after its last sample in the kernel."""
        if tid not in self.entries:
            self.enter_kernel(time, tid)
        cookie, user, is_lost = self.entries[tid]
        kernel = self.addresses(0xffffffff81000000)
        chain = [KERNEL, *kernel] + ([USER_DEFERRED, cookie] if self.options.defer else
                                     [USER, *user])
        self.add_sample(time, tid, period, kernel[0], self.words(len(chain), *chain), 1)
        if self.random.random() < 0.4:
            if self.options.defer:
                self.write_stack(time + self.random.choice((-300, 300)), tid)
            del self.entries[tid]
        return kernel + ([] if is_lost else user)

    def simulate(self):
        time = 10**9
        for _ in range(self.options.samples):
            time += 1000
            # Some threads are seldom seen, and so stay in the kernel for many rounds.
            tid, period = 100 + int(self.random.expovariate(0.5)), self.random.randint(1, 999)
            stack = (self.off_cpu if self.options.off_cpu else self.sample)(time, tid, period)
            print(tid, f"{time / 1e9:.6f}:", period, *(f"{address:x}" for address in stack))
        for tid in self.entries if self.options.defer else ():
            self.write_stack(time + 500, tid)

    def rounds(self):
        """As perf record reads its rings, one after the other."""
        timed, parts = sorted(self.timed), []
        for start in range(0, len(timed), 7):
            rings = [[] for _ in range(RINGS)]
            for _, record in timed[start:start + 7]:
                self.random.choice(rings).append(record)
            parts += [*sum(rings, []), self.record(FINISHED_ROUND, b"")]
        for kind in self.options.record:
            parts.insert(self.random.randrange(len(parts)), self.record(kind, bytes(600)))
        return b"".join(parts)

    def compressed(self, data):
        """An unfinished zstd frame of stored blocks, each of which fills over two records."""
        stream = bytes.fromhex("28b52ffd0050")
        for block in (data[at:at + 3000] for at in range(0, len(data), 3000)):
            kind = 3 if self.options.damage == "zstd" else 0
            stream += (len(block) << 3 | kind << 1).to_bytes(3, "little") + block
        for part in [stream[:6]] + [stream[at:at + 1001] for at in range(6, len(stream), 1001)]:
            if self.options.compress == COMPRESSED2:
                part = self.words(self.number("compressed", len(part))) + part + \
                    bytes(-len(part) % 8)
            yield self.record(self.options.compress, part)

    def features(self):
        options = self.options
        features = {HOSTNAME: self.pack("I64s", 64, b"nowhere"),
                    NRCPUS: self.pack("II", RINGS, RINGS),
                    EVENT_DESC: self.pack("II", 1, options.attr_size) + self.attr() +
                    self.pack("II64sQ", 1, 64, self.name, ID),
                    E_MACHINE: self.pack("II", 62, 0), CLN_SIZE: self.pack("I", 64)}
        if options.compress:
            features[COMPRESSION] = self.pack("5I", 0, 1, 1, 1, RING_SIZE)
        if options.feature:
            features[options.feature] = bytes(24)
        return dict(sorted(features.items()))

    def magic(self):
        return self.words(int.from_bytes(b"PERFILE2", "little"))

    def pipe(self, data):
        features = self.features()
        features[max(LAST_FEATURE, max(features) + 1)] = b""
        return b"".join([self.magic(), self.words(16),
                         self.record(ATTR, self.attr() + self.words(ID)),
                         *(self.record(FEATURE, self.words(number) + feature)
                           for number, feature in features.items()),
                         self.record(EVENT_UPDATE, self.pack("QQ16s", UPDATE_NAME, ID, self.name)),
                         data])

    def file(self, data):
        """The header, the id, the attribute, the data, the features."""
        features, size = self.features(), self.options.attr_size + 16
        parts = [self.magic(), self.words(104, size, 112, size, 112 + size, len(data), 0, 0,
                                          sum(1 << number for number in features), 0, 0, 0, ID),
                 self.attr(), self.words(104, 8), data]
        feature_at = 112 + size + len(data) + 16 * len(features)
        for feature in features.values():
            parts.append(self.words(feature_at, len(feature)))
            feature_at += len(feature)
        return b"".join([*parts, *features.values()])


def main():
    options = parse_options()
    recording = Recording(options)
    recording.simulate()
    data = recording.rounds()
    if options.compress:
        data = b"".join(recording.compressed(data))
    with open(options.file, "wb") as file:
        file.write((recording.pipe if options.pipe else recording.file)(data))


if __name__ == "__main__":
    main()
