/* SPDX-License-Identifier: GPL-2.0 */
/* The events that no leader can sample. perf wakes at each row's time to read() them. */
#ifndef __PERF_STAT_LEADER_POLLED_H
#define __PERF_STAT_LEADER_POLLED_H

#include "stat/leader/cpus.h"

struct polled_cell {
	struct aligner		aligner;
	struct evsel		*evsel;
	/* The event's place in the list, and the CPU's among the event's. */
	int			event_idx, cpu_map_idx;
	/* Its CPU, or NULL if the event survives that CPU going offline. */
	const struct leader_cpu	*cpu;
	/* The CPU's outages before the event was opened. After one more, the event is dead. */
	unsigned int		nr_outages;
	bool			is_dead;
	/* Its latest total, and its total when it was last reopened. */
	struct stat_cell	latest, base;
};

struct polled_events {
	struct polled_cell	*cells;
	size_t			nr;
};

/* Takes the events that perf stat still has open, and warns of each. Returns 0 or -ENOMEM. */
int polled__init(struct polled_events *polled, struct evlist *evlist,
		 const struct leader_cpus *cpus, u64 interval);
void polled__exit(struct polled_events *polled);
/* Reads them, and queues the counts for the row nearest to this time. */
void polled__read(struct polled_events *polled);
/* Reads them for the current row, unless they were read at @time. */
void polled__take_final(struct polled_events *polled, u64 time);
/* Fills in the row at @time. True if any cell was read for it. */
bool polled__fill(struct polled_events *polled, u64 time, struct leader_row *row);

#endif /* __PERF_STAT_LEADER_POLLED_H */
