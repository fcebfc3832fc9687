/* SPDX-License-Identifier: GPL-2.0 */
/* Cuts the recorded time into slots of one length, and leaves out those that lost many records. */
#ifndef __PERF_SNAPSHOT_EXPLAIN_SLOTS_H
#define __PERF_SNAPSHOT_EXPLAIN_SLOTS_H

#include "snapshot/explain/series.h"
#include "snapshot/explain/usage.h"

#define NO_SLOT (-1)

struct slots {
	u64	start, step;
	/* For each step from @start: its slot, or NO_SLOT. */
	int	of_step[MAX_SLOTS], nr_steps;
	/* When each slot starts. */
	u64	starts[MAX_SLOTS];
	int	nr;
	/* The mean of busy CPUs over all slots. */
	double	busy;
};

void slots__init(struct slots *slots, const struct usage *usage);

/* A slot includes its end and not its start, as a sample stands for the time before it. */
static inline int slots__find(const struct slots *slots, u64 time)
{
	u64 step = (time - slots->start - 1) / slots->step;

	return step < (u64)slots->nr_steps ? slots->of_step[step] : NO_SLOT;
}

#endif /* __PERF_SNAPSHOT_EXPLAIN_SLOTS_H */
