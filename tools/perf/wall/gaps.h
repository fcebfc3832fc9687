/* SPDX-License-Identifier: GPL-2.0 */
/* The times for which a CPU's records are missing. */
#ifndef __PERF_WALL_GAPS_H
#define __PERF_WALL_GAPS_H

#include <linux/types.h>
#include <stddef.h>

struct wall_gap {
	u64	start, end;
	/* The latest end of this one and those before it. */
	u64	reach;
	/* -1 for any. */
	int	cpu;
};

struct wall_gaps {
	struct wall_gap	*all;
	size_t		nr, room;
};

void wall_gaps__add(struct wall_gaps *gaps, u64 start, u64 end, int cpu);
/* After the last is added. */
void wall_gaps__sort(struct wall_gaps *gaps);
/* The first time from @start on that is in a gap of @cpu, or of any for -1; at most @end. */
u64 wall_gaps__sure_until(const struct wall_gaps *gaps, u64 start, u64 end, int cpu);

#endif /* __PERF_WALL_GAPS_H */
