/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gaps: the times for which a ring buffer's records are missing, because it was full. The
 * kernel says how many records it dropped but not when, so a gap has to be worked out from
 * the times of the records around it.
 */
#ifndef __PERF_SCHED_GAPS_H
#define __PERF_SCHED_GAPS_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

#define ANY_CPU (-1)

/* The times of a ring's two latest records, or 0. */
struct ring_times {
	u64	before_last, last;
};

struct gap {
	u64	start, end, nr_lost;
	int	cpu;
	/* Set by gaps__sort(): the latest end of this gap and of those that start before it. */
	u64	max_end;
};

/* All zeroes is an empty list. The owner frees @all. */
struct gaps {
	struct gap	*all;
	size_t		nr, capacity;
};

static inline void ring_times__add(struct ring_times *times, u64 time)
{
	*times = (struct ring_times){ times->last, time };
}

/*
 * The start and end of the gap that a LOST record at @lost_at reports. @period is the usual
 * time between the ring's records. With 0, for a ring that has none, the gap may be too wide.
 */
struct gap ring_times__gap(struct ring_times times, u64 lost_at, u64 period);

/* Returns false if memory is short. */
bool gaps__add(struct gaps *gaps, struct gap gap);
/* Orders them by their start, as gaps__first_missing() needs. */
void gaps__sort(struct gaps *gaps);
/* The first time from @start to @end at which records of @cpu are missing, or else @end. */
u64 gaps__first_missing(const struct gaps *gaps, u64 start, u64 end, int cpu);

#endif /* __PERF_SCHED_GAPS_H */
