/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Puts the CPUs' ticks and the polled events together into rows, and passes those to the
 * output. Row N, from 1, has the time start + N * interval. stat.c decides when this runs.
 */
#ifndef __PERF_STAT_LEADER_COLLECTOR_H
#define __PERF_STAT_LEADER_COLLECTOR_H

#include "stat/leader/output.h"
#include "stat/leader/polled.h"

struct leader_collector {
	struct leader_events	events;
	struct leader_cpus	cpus;
	struct polled_events	polled;
	struct leader_output	output;
	/* The cells of duration_time, which get the row's time. NULL ends the list. */
	struct stat_cell	**durations;

	/* @last_row is from --interval-count. */
	u64			start, interval, next_row, last_row;
	/* How long a row waits for its ticks, and how far from its time a leader may tick. */
	u64			max_delay, tolerance;
	/* Since when perf has had no rest. The caller keeps it current. */
	u64			busy_since;
	/* The previous row had no tick at all. */
	bool			was_empty;
};

static inline u64 leader_collector__row_time(const struct leader_collector *collector, u64 row)
{
	return collector->start + row * collector->interval;
}

/* When no more ticks can come for the row. */
static inline u64 leader_collector__row_due(const struct leader_collector *collector, u64 row)
{
	return leader_collector__row_time(collector, row) + collector->max_delay;
}

/*
 * Takes over perf stat's open, disabled events, with @event as their leader. @collector must
 * be zeroed but for its numbers. Exit it even on failure. Returns 0 or a negative errno.
 */
int leader_collector__open(struct leader_collector *collector, struct evlist *evlist,
			   const char *event);
void leader_collector__exit(struct leader_collector *collector);
/* Puts out the rows that are due at @now, except for the last one of --interval-count. */
void leader_collector__put_rows(struct leader_collector *collector, u64 now);
/* Stops the groups, and puts out the rows up to now, which it returns. */
u64 leader_collector__stop(struct leader_collector *collector);
/* Stops, and puts out a last row from read(), so that no count is left behind a missing tick. */
void leader_collector__finish(struct leader_collector *collector);

#endif /* __PERF_STAT_LEADER_COLLECTOR_H */
