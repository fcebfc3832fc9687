/* SPDX-License-Identifier: GPL-2.0 */
/* What is printed for one event and one aggregate of CPUs. An event's priv points to its lines. */
#ifndef __PERF_STAT_LEADER_LINE_H
#define __PERF_STAT_LEADER_LINE_H

#include "stat/leader/row.h"

struct leader_line {
	/* Scaled, and added up over its @nr_cpus. */
	struct stat_cell	counts;
	/* The mean time that the counts cover, of the CPUs that have any. */
	u64			duration;
	unsigned int		nr_cpus, nr_counted;
	/* How many of its CPUs have each mark. */
	unsigned int		marks[TICK__NR_MARKS];
};

#endif /* __PERF_STAT_LEADER_LINE_H */
