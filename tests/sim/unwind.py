#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Write a perf.data with one DWARF sample of a static ARM program.

usage: unwind.py FILE aarch64|armv7l PROGRAM STATE

STATE has the program's general registers in perf's order, and then the top of its stack.
"""
import struct
import sys
from pathlib import Path

from perfdata import CALLCHAIN, IP, MMAP, SAMPLE, TID, record

REGS_USER, STACK_USER, FEATURE_ARCH, USER, PID = 1 << 12, 1 << 13, 6, 2, 100
# The sample's ABI, the format of the registers, and where the linker puts the program.
MACHINES = {"aarch64": (2, "<33Q", 0x400000), "armv7l": (1, "<16I", 0x10000)}


def main(file, machine, program, state):
    abi, layout, base = MACHINES[machine]
    state = Path(state).read_bytes()
    regs, stack = struct.unpack_from(layout, state), state[struct.calcsize(layout):]
    data = record(MMAP, USER, struct.pack("<iiQQQ256s", PID, PID, base, 1 << 20, 0,
                                          program.encode()))
    data += record(SAMPLE, USER, struct.pack(f"<QiiQQ{len(regs)}QQ{len(stack)}sQ", regs[-1], PID,
                                             PID, 0, abi, *regs, len(stack), stack, len(stack)))

    fields = IP | TID | CALLCHAIN | REGS_USER | STACK_USER
    attr = struct.pack("<IIQQQ48xQI36x16x", 1, 128, 0, 1, fields, (1 << len(regs)) - 1, len(stack))
    data_at = 104 + len(attr)
    header = struct.pack("<8s12Q", b"PERFILE2", 104, len(attr), 104, len(attr), data_at, len(data),
                         0, 0, 1 << FEATURE_ARCH, 0, 0, 0)
    arch = struct.pack("<QQI64s", data_at + len(data) + 16, 68, 64, machine.encode())
    Path(file).write_bytes(header + attr + data + arch)


if __name__ == "__main__":
    main(*sys.argv[1:])
