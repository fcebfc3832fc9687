/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The raw counts that batches and leader sampling pass around. A row is an array of cells,
 * ordered by event, then CPU, then thread.
 */
#ifndef __PERF_STAT_CELL_H
#define __PERF_STAT_CELL_H

#include <linux/types.h>

/* What one event counted on one CPU for one thread, and its time enabled and running. */
struct stat_cell {
	u64	val, ena, run;
};

/* Stands for a counter that could not be read, and is printed as "not counted". */
#define STAT_CELL_UNREAD ((struct stat_cell){ .ena = UINT64_MAX })

static inline bool stat_cell__is_unread(const struct stat_cell *cell)
{
	return cell->ena == UINT64_MAX;
}

static inline struct stat_cell stat_cell__sum(struct stat_cell a, struct stat_cell b)
{
	return (struct stat_cell){ a.val + b.val, a.ena + b.ena, a.run + b.run };
}

static inline struct stat_cell stat_cell__diff(struct stat_cell a, struct stat_cell b)
{
	return (struct stat_cell){ a.val - b.val, a.ena - b.ena, a.run - b.run };
}

#endif /* __PERF_STAT_CELL_H */
