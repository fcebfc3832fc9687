/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_STAT_LEADER_ROW_H
#define __PERF_STAT_LEADER_ROW_H

#include "stat/cell.h"

/* Why a cell has no tick in a row. Recordings hold these numbers. */
enum tick_mark {
	TICK__NO_MARK,
	TICK__MISSED,
	TICK__THROTTLED,
	TICK__LOST,
	TICK__OFFLINE,
	TICK__NR_MARKS,
};

/* The counts since the start. A marked cell keeps those of its last tick. */
struct leader_row {
	/* From the start. */
	u64			time;
	size_t			nr;
	struct stat_cell	*cells;
	u8			*marks;
};

#endif /* __PERF_STAT_LEADER_ROW_H */
