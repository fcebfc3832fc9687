# SPDX-License-Identifier: GPL-2.0
"""The scheduler's tracepoints in a made-up recording: their formats, and their payloads."""
import struct

SWITCH_ID, WAKING_ID = 301, 302
# prev_state: runnable, sleeping, uninterruptible and dead.
STATES = {"R": 0, "S": 1, "D": 2, "X": 16}
IN_HARD_INTERRUPT = 8

COMMON = [("unsigned short common_type", "H"), ("unsigned char common_flags", "B"),
          ("unsigned char common_preempt_count", "B"), ("int common_pid", "i")]
SWITCH = [("char prev_comm[16]", "16s"), ("pid_t prev_pid", "i"), ("int prev_prio", "i"),
          ("long prev_state", "q"), ("char next_comm[16]", "16s"), ("pid_t next_pid", "i"),
          ("int next_prio", "i")]
WAKING = [("char comm[16]", "16s"), ("pid_t pid", "i"), ("int prio", "i"), ("int target_cpu", "i")]


def comm_of(tid):
    return f"t{tid}" if tid else "swapper"


def payload(fields, *values):
    """As PERF_SAMPLE_RAW has it: after its length, and padded to end on a word."""
    data = struct.pack("<" + "".join(code for _, code in COMMON + fields), *values)
    data += bytes(-(len(data) + 4) % 8)
    return struct.pack("<I", len(data)) + data


def switch(tid, state, next_tid):
    return payload(SWITCH, SWITCH_ID, 0, 0, tid, comm_of(tid).encode(), tid, 120, STATES[state],
                   comm_of(next_tid).encode(), next_tid, 120)


def waking(tid, woken, in_interrupt):
    return payload(WAKING, WAKING_ID, IN_HARD_INTERRUPT * in_interrupt, 0, tid,
                   comm_of(woken).encode(), woken, 120, 0)


def format_file(name, number, fields):
    text, offset = f"name: {name}\nID: {number}\nformat:\n", 0
    for group in COMMON, fields:
        for declaration, code in group:
            size = struct.calcsize(code)
            text += f"\tfield:{declaration};\toffset:{offset};\tsize:{size};\tsigned:0;\n"
            offset += size
        text += "\n"
    text += 'print fmt: "%d", REC->common_pid\n'
    return struct.pack("<Q", len(text)) + text.encode()


def tracing_data():
    """Version 0.5, little-endian, with nothing but the two formats."""
    data = b"\x17\x08\x44tracing0.5\0" + struct.pack("<BBI", 0, 8, 4096)
    # perf takes an empty header page for a failed read.
    data += struct.pack("<12sQc13sQ", b"header_page", 1, b"\n", b"header_event", 0)
    data += struct.pack("<II6sI", 0, 1, b"sched", 2)
    data += format_file("sched_switch", SWITCH_ID, SWITCH)
    return data + format_file("sched_waking", WAKING_ID, WAKING) + bytes(8)
