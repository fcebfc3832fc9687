#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Record a disorderly machine, for tests that hold our output against stock's.

usage: churn.py FILE --binary FILE [OPTION...]

Between samples at a few addresses, threads fork, exit and change their names, and processes map
other files over their code. Ids are reused, many records share a time, and some come rounds late.
Each sample has a period of its own, which identifies it.
"""
import argparse
import random
import struct

from perfdata import COMM, MMAP, SAMPLE, Recording, add_options

KSYMBOL, EXEC = 17, 1 << 13
PIDS = range(100, 900, 100)
KERNEL = 0xffffffffc0000000


def add_mapping(rng, recording, origin):
    pid, tid = origin[2:]
    path = rng.choice((recording.options.binary, "/missing/a", "/missing/b", "/other/a"))
    body = struct.pack("<iiQQQ256s", pid, tid, 0, 1 << 30, rng.choice((0, 4096)), path.encode())
    recording.side_band(MMAP, 2, body, *origin)


def add_name(rng, recording, origin):
    """One thread of each process never gets a name, unless names may come late."""
    if recording.options.late_names or origin[3] % 100 < 2:
        body = struct.pack("<ii16s", *origin[2:], rng.choice((b"alpha", b"beta", b"gamma")))
        recording.side_band(COMM, rng.choice((0, EXEC)), body, *origin)


def add_change(rng, recording, origin):
    tid = origin[3]
    own, kind = tid // 100 * 100, rng.randrange(7)
    if kind == 0:
        parent = own if tid != own else rng.choice([other for other in PIDS if other != own])
        recording.fork(*origin[:2], own, tid, parent, parent)
    elif kind == 1:
        recording.exit(*origin)
        if not recording.options.late_names:
            add_name(rng, recording, (*origin[:2], own, tid))
    elif kind == 2:
        add_name(rng, recording, origin)
    elif kind == 3:
        # A BPF program comes or goes.
        page = rng.randrange(2)
        body = struct.pack("<QIHH16s", KERNEL + page * 4096, 4096, 1, rng.randrange(2),
                           b"bpf_prog_%d" % page)
        recording.side_band(KSYMBOL, 0, body, *origin)
    else:
        # A record with no time is delivered at once.
        add_mapping(rng, recording, origin if kind > 4 else (0, *origin[1:]))


def main():
    parser = argparse.ArgumentParser()
    add_options(parser)
    for name, default in (("seed", 1), ("records", 30000), ("round", 5000)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--late-names", action="store_true", help="after a thread's samples")
    options = parser.parse_args()
    rng, recording = random.Random(options.seed), Recording(options)
    addresses = recording.addresses[:6] + [KERNEL + page * 4096 for page in range(2)]
    for pid in () if options.late_names else PIDS:
        for tid in range(pid, pid + 3):
            add_name(rng, recording, (0, 0, pid, tid))

    for first in range(0, options.records, options.round):
        times = sorted((rng.randrange(options.cpus), first + rng.randrange(options.round))
                       for _ in range(min(options.round, options.records - first)))
        for period, (cpu, time) in enumerate(times, first + 1):
            late = rng.randrange(3 * options.round) if rng.random() < 0.001 else 0
            pid = rng.choice(PIDS)
            # Now and then, the record of a thread's move to another process is missing.
            tid = (pid if rng.random() < 0.999 else 100) + rng.randrange(3)
            origin = 10**9 + (time - late) // 4 * 999, cpu, pid, tid
            address = rng.choice(addresses)
            if rng.random() < 0.02:
                add_change(rng, recording, origin)
            else:
                recording.append(SAMPLE, 1 if address >= KERNEL else 2,
                                 struct.pack("<QQ", rng.randint(1, 1 + bool(options.also)),
                                             address) +
                                 recording.origin(*origin) + struct.pack("<Q", period))
        recording.round()
    recording.save()


if __name__ == "__main__":
    main()
