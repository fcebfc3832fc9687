/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_STAT_CELL_H
#define __PERF_STAT_CELL_H

#include <linux/types.h>
#include <stdbool.h>
#include <stdint.h>

/*
 * What one event counted on one CPU for one thread. A row has a cell for each,
 * ordered by event, then CPU, then thread.
 */
struct stat_cell {
	u64	val, ena, run;
};

#define STAT_CELL_UNREAD ((struct stat_cell){ .ena = UINT64_MAX })

static inline bool stat_cell__is_unread(const struct stat_cell *cell)
{
	return cell->ena == UINT64_MAX;
}

#endif /* __PERF_STAT_CELL_H */
