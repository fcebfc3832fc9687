/* SPDX-License-Identifier: GPL-2.0 */
/* Counts the ticks that are missing from the rows, by their marks, for a total at the end. */
#ifndef __PERF_STAT_LEADER_MISSING_H
#define __PERF_STAT_LEADER_MISSING_H

#include "stat/leader/row.h"

struct evlist;

struct missing_ticks {
	/* The index of each cell's CPU, and each CPU's mark in the last row. */
	int	*cpus;
	u8	*marks;
	int	nr_cpus;
	u64	interval, time;
	u64	nr[TICK__NR_MARKS], nr_rows, nr_left_out;
};

extern const char * const tick_mark__names[TICK__NR_MARKS];

/* @marks says how many CPUs have each mark. */
static inline bool tick_marks__any(const unsigned int *marks)
{
	unsigned int any = 0;

	for (int i = TICK__MISSED; i < TICK__NR_MARKS; i++)
		any |= marks[i];
	return any;
}

#define TICK_MARKS_SIZE 96

/* Writes them as in "[2 missed 1 lost]", with no 0 after that. Returns the end. */
char *tick_marks__put(char *to, const unsigned int *marks);

int missing_ticks__init(struct missing_ticks *missing, struct evlist *evlist);
void missing_ticks__exit(struct missing_ticks *missing);
void missing_ticks__add(struct missing_ticks *missing, const struct leader_row *row);
/* Prints the totals, if any tick is missing. */
void missing_ticks__print(const struct missing_ticks *missing);

#endif /* __PERF_STAT_LEADER_MISSING_H */
