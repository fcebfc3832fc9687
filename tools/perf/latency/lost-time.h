/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The time for which a recording's records were lost. It finds each CPU's gaps before the
 * lookahead reaches them, and adds up the time that the report's header calls uncertain.
 */
#ifndef __PERF_LATENCY_LOST_TIME_H
#define __PERF_LATENCY_LOST_TIME_H

#include "sched/gaps.h"

struct cpu_times {
	/* As far as the lookahead has read, and as far as the preview has gone beyond that. */
	struct ring_times	read, previewed;
	/* The end of the last gap that was taken, so that a new preview does not repeat it. */
	u64			gap_end;
};

struct lost_time {
	/* The usual time between a CPU's records. */
	u64			period;
	struct cpu_times	*cpus;
	u32			nr_cpus;

	/* What the last preview found, and the first of those that is not yet taken. */
	struct gaps		gaps;
	size_t			next_gap;

	/* How many LOST records have been read. */
	u32			nr_resets;
	/* Of the first sample or switch, which the caller sets, and of the last record. */
	u64			first_time, last_time;
	/* The uncertain time: its latest interval, and the end and the sum of the earlier ones. */
	u64			uncertain_from, uncertain_to, earlier_end, earlier_sum;
};

/* Returns false if memory is short. */
bool lost_time__init(struct lost_time *lost, u32 nr_cpus, u64 period);
void lost_time__exit(struct lost_time *lost);

/*
 * A preview goes through all the records that are queued but not yet read, in the order of time.
 * @nr_lost is 0 for all but a LOST record. The second returns false if memory is short.
 * The caller then sorts @lost->gaps.
 */
void lost_time__begin_preview(struct lost_time *lost);
bool lost_time__preview(struct lost_time *lost, u32 cpu, u64 time, u64 nr_lost);

/* The next gap that starts before @time, or NULL. Take them all before a record at @time. */
const struct gap *lost_time__take_gap(struct lost_time *lost, u64 time);
/* For a LOST record, before lost_time__read(). */
void lost_time__read_lost(struct lost_time *lost, u32 cpu, u64 time, u64 nr_lost);
/* Intervals may overlap, but must come in the order of their ends. */
void lost_time__add_uncertain(struct lost_time *lost, u64 from, u64 to);

/* For every record. */
static inline void lost_time__read(struct lost_time *lost, u32 cpu, u64 time)
{
	ring_times__add(&lost->cpus[cpu].read, time);
	if (time > lost->last_time)
		lost->last_time = time;
}

/* From 0 to 1. */
double lost_time__uncertain_share(const struct lost_time *lost);

#endif /* __PERF_LATENCY_LOST_TIME_H */
