/* SPDX-License-Identifier: GPL-2.0 */
/* The events that no leader can sample: perf reads them at each row's time. */
#ifndef __PERF_STAT_LEADER_POLLED_H
#define __PERF_STAT_LEADER_POLLED_H

#include "stat/leader/cores.h"

struct evlist;

struct ordinary_cell {
	struct track	track;
	struct evsel	*evsel;
	int		cpu_map_idx;
	/* Its CPU, unless the event outlives that. */
	const struct core *core;
	/* The CPU's outages before the event was opened. It does not survive another. */
	unsigned int	nr_outages;
	bool		is_dead;
	/* Its last reading, and that before it was last reopened. */
	struct stat_cell latest, base;
};

struct ordinary {
	struct ordinary_cell	*cells;
	size_t			nr;
};

/* Takes the events that perf stat still has open, and names them. */
int ordinary__init(struct ordinary *ordinary, struct evlist *evlist, const struct cores *cores,
		   u64 interval);
void ordinary__exit(struct ordinary *ordinary);
/* Reads them for the row of this time. */
void ordinary__read(struct ordinary *ordinary);
/* Reads them for the row at hand, unless they were read at @time. */
void ordinary__settle(struct ordinary *ordinary, u64 time);
/* Fills in the row at @time. True if any cell was read for it. */
bool ordinary__fill(struct ordinary *ordinary, u64 time, struct leader_row *row);

#endif /* __PERF_STAT_LEADER_POLLED_H */
