/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TESTS_UNIT_RIG_H
#define __PERF_TESTS_UNIT_RIG_H

#include "snapshot/history/memory-store.h"

#define RIG_SAMPLE_TYPE (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | \
			 PERF_SAMPLE_PERIOD)
#define MS	1000000ULL
#define SEC	(1000 * MS)

struct rig_sample {
	struct perf_event_header header;
	u64			ip;
	struct record_origin	from;
	u32			cpu, reserved;
	/* The period, which tests use to say what the sample should resolve to. */
	u64			truth;
};

/* A recorder without a kernel. Each record advances the time by a nanosecond. */
struct rig {
	struct binary_binder	binder;
	/* Closed, unless a test opens it. */
	struct crash_store	crash;
	struct memory_store	store;
	u64			now;
	int			nr_binaries;
};

void rig__init(struct rig *rig, u64 memory, u64 window, unsigned int length, enum queue_full full);
/* Checks that all memory and all binaries are given back. */
void rig__exit(struct rig *rig);
struct snapshot *rig__take(struct rig *rig);

void rig__sample(struct rig *rig, u32 pid, u32 tid, u64 ip, u64 truth);
/* Samples of idle, @per_ms of them each millisecond, with ticks. */
void rig__run(struct rig *rig, u64 duration, int per_ms);
void rig__task(struct rig *rig, u32 type, u32 pid, u32 tid, u32 ppid, u32 ptid);
void rig__comm(struct rig *rig, u32 pid, u32 tid, u32 name, bool exec);
/* With @ino 0, it is anonymous. */
void rig__mmap(struct rig *rig, u32 pid, u32 tid, u64 start, u64 len, u64 ino);
void rig__ksymbol(struct rig *rig, u64 addr, bool gone);
void rig__lost(struct rig *rig, u64 count);

#endif /* __PERF_TESTS_UNIT_RIG_H */
