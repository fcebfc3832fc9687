/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Picks the target's switch-ins and wake-ups from the rings of the source events. It reads only
 * their memory, and makes no system calls.
 */
#ifndef __PERF_SCHED_SWITCH_IN_PICKER_H
#define __PERF_SCHED_SWITCH_IN_PICKER_H

#include "sched/payload.h"
#include "sched/switch-in/source-events.h"
#include "util/hashmap.h"

enum pick_type {
	PICK__SWITCH_IN,
	PICK__WAKEUP,
	/* Comes before a wake-up by a task outside the target, whose name the file lacks. */
	PICK__WAKER,
	PICK__LOST,
};

/* Something that belongs in the file. */
struct pick {
	enum pick_type	type;
	/* Of the previous task or of the waker. 0 for an interrupt, and -1 for a loss. */
	u32		pid, tid;
	u64		time;
	/* For a switch-in or a wake-up: the tracepoint's payload. */
	const void	*payload;
	u32		size;
	u64		nr_lost;
};

/* All zeroes at first. */
struct picker_ring {
	/* The latest switch. It is pending until the next record shows if it is a switch-in. */
	struct pick		last;
	struct task_switch	change;
	bool			is_pending;
	/* The sum of the losses that have been passed on. */
	u64			nr_lost;

	/* For wake-ups: how far the ring has been scanned for members, and who ran there. */
	u64			scanned;
	int			scanned_tid;
	/* The last PICK__WAKER. */
	u32			named_tid;
};

/* The owner fills this in, and frees @rings and @members. */
struct picker {
	/* Returns false if it has no room. The pick then comes again in the next round. */
	bool			(*take)(struct picker *picker, int ring, const struct pick *pick);
	struct source_events	*source;
	/* One for each of the source's CPUs. */
	struct picker_ring	*rings;
	struct payload_format	format;
	/* False in a PID namespace, where records have other tids than tracepoints do. */
	bool			sees_real_tids;

	/* For wake-ups: where sched_waking has its pid, and whether PICK__WAKER is wanted. */
	u32			woken_pid_at;
	bool			names_wakers;
	/* See members.h. */
	struct hashmap		members;
};

/* A round is a call of the first, and then one of the second for each ring. */
void picker__begin_round(struct picker *picker);
void picker__read_ring(struct picker *picker, int ring);
/* Passes on @nr more losses of the ring. Returns false if @take has refused. */
bool picker__pass_lost(struct picker *picker, int ring, u64 nr, u64 time);

#endif /* __PERF_SCHED_SWITCH_IN_PICKER_H */
