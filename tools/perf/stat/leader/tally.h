/* SPDX-License-Identifier: GPL-2.0 */
/* Counts the ticks that are missing from the rows. */
#ifndef __PERF_STAT_LEADER_TALLY_H
#define __PERF_STAT_LEADER_TALLY_H

#include "stat/leader/row.h"

struct evlist;

struct tick_tally {
	/* The CPU of each cell, and each CPU's mark in the last row. */
	int	*cpus;
	u8	*marks;
	int	nr_cpus;
	u64	interval, time;
	u64	nr[TICK__NR_MARKS], nr_rows, nr_left_out;
};

extern const char * const tick_mark__names[TICK__NR_MARKS];

int tick_tally__init(struct tick_tally *tally, struct evlist *evlist);
void tick_tally__exit(struct tick_tally *tally);
void tick_tally__add(struct tick_tally *tally, const struct leader_row *row);
/* Prints the totals, if any tick is missing. */
void tick_tally__print(const struct tick_tally *tally);

#endif /* __PERF_STAT_LEADER_TALLY_H */
