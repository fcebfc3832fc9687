/* SPDX-License-Identifier: GPL-2.0 */
/* The events that no leader can sample: perf reads them at each row's time. */
#ifndef __PERF_LEADER_ORDINARY_H
#define __PERF_LEADER_ORDINARY_H

#include "leader/track.h"

struct evlist;

struct ordinary_cell {
	struct track	track;
	struct evsel	*evsel;
	int		cpu_map_idx;
};

struct ordinary {
	struct ordinary_cell	*cells;
	size_t			nr;
};

/* Takes the events that perf stat still has open, and names them. */
int ordinary__init(struct ordinary *ordinary, struct evlist *evlist, u64 interval);
void ordinary__exit(struct ordinary *ordinary);
/* If @is_last, the counts go to the row at hand, and otherwise to the one for this time. */
void ordinary__read(struct ordinary *ordinary, bool is_last);
/* Fills in the row at @time. True if any cell was read for it. */
bool ordinary__fill(struct ordinary *ordinary, u64 time, struct leader_row *row);

#endif /* __PERF_LEADER_ORDINARY_H */
