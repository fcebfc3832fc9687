/* SPDX-License-Identifier: GPL-2.0 */
/* What perf record --wall writes and perf wall reads; see Documentation/wall-file.md. */
#ifndef __PERF_WALL_FORMAT_H
#define __PERF_WALL_FORMAT_H

/* The names of the events whose samples are packets, stacks of waits, and stacks of wakers. */
#define WALL_SCHEDULE_EVENT	"wall:schedule"
#define WALL_WAIT_EVENT		"wall:wait"
#define WALL_WAKER_EVENT	"wall:waker"

/* The last address of a call chain that lacks its outer frames. */
#define WALL_CUT_IP		1

/* Without BPF: the stream id of the records that record/toggles.c writes. No event has it. */
#define WALL_TOGGLE_STREAM_ID	0

#endif /* __PERF_WALL_FORMAT_H */
