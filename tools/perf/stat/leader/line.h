/* SPDX-License-Identifier: GPL-2.0 */
/* What a printed line has beside its counts. An event's priv points to one for each aggregate. */
#ifndef __PERF_STAT_LEADER_LINE_H
#define __PERF_STAT_LEADER_LINE_H

#include "stat/leader/row.h"

struct leader_line {
	/* The mean time that the counts cover, of the CPUs that have any. */
	u64		duration;
	unsigned int	nr_counted;
	/* How many of its CPUs have each mark. */
	unsigned int	marks[TICK__NR_MARKS];
};

#endif /* __PERF_STAT_LEADER_LINE_H */
