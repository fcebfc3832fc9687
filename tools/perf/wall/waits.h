/* SPDX-License-Identifier: GPL-2.0 */
/* The statistics of single waits: the times from a wake-up until running, and the longest. */
#ifndef __PERF_WALL_WAITS_H
#define __PERF_WALL_WAITS_H

#include "wall/thread.h"

/* How many of the longest waits are kept. */
#define WALL_LONGEST	20
/* The histogram has 2^BUCKET_BITS buckets for each power of two: it is right to 1 part in 64. */
#define BUCKET_BITS	6
#define WALL_BUCKETS	(64 << BUCKET_BITS)

/* All zeroes is empty. */
struct wall_waits {
	u64			wake_to_run[WALL_BUCKETS], nr_wakeups, slowest_wakeup;
	/* The longest first. An unused one has no thread. */
	struct wall_span	longest[WALL_LONGEST];
};

/* Each thread keeps its own longest wait, until it is known whether the thread is idle. */
void wall_waits__add(struct wall_waits *waits, const struct wall_span *span);
/*
 * Call after the last. The waits of idle threads are left out of the longest; and with @only_ended,
 * so are those that last for a thread's whole life and for no lock, unless there are no others.
 */
void wall_waits__finish(struct wall_waits *waits, struct wall_thread **threads, size_t nr,
			bool only_ended);
/* In nanoseconds, rounded up. There must have been a wake-up. */
u64 wall_waits__wake_to_run(const struct wall_waits *waits, unsigned int percentile);

#endif /* __PERF_WALL_WAITS_H */
