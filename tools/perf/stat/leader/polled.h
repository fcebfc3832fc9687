/* SPDX-License-Identifier: GPL-2.0 */
/* The events that no leader can sample: perf reads them at each row's time. */
#ifndef __PERF_STAT_LEADER_POLLED_H
#define __PERF_STAT_LEADER_POLLED_H

#include "stat/leader/cpus.h"

struct polled_cell {
	struct aligner		aligner;
	struct evsel		*evsel;
	int			cpu_map_idx;
	/* Its CPU, unless the event outlives that. */
	const struct leader_cpu	*cpu;
	/* The CPU's outages before the event was opened. It does not survive another. */
	unsigned int		nr_outages;
	bool			is_dead;
	/* Its last reading, and that before it was last reopened. */
	struct stat_cell	latest, base;
};

struct polled_events {
	struct polled_cell	*cells;
	size_t			nr;
};

/* Takes the events that perf stat still has open, and names them. */
int polled__init(struct polled_events *polled, struct evlist *evlist,
		 const struct leader_cpus *cpus, u64 interval);
void polled__exit(struct polled_events *polled);
/* Reads them for the row of this time. */
void polled__read(struct polled_events *polled);
/* Reads them for the row at hand, unless they were read at @time. */
void polled__take_final(struct polled_events *polled, u64 time);
/* Fills in the row at @time. True if any cell was read for it. */
bool polled__fill(struct polled_events *polled, u64 time, struct leader_row *row);

#endif /* __PERF_STAT_LEADER_POLLED_H */
