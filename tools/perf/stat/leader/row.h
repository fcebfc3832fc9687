/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One interval of leader sampling. A tick is a sample of a leader, which has the counts of
 * its whole group. A row holds each CPU's tick that is nearest to the row's time.
 */
#ifndef __PERF_STAT_LEADER_ROW_H
#define __PERF_STAT_LEADER_ROW_H

#include "stat/cell.h"

/* Why a cell has no tick in a row. These numbers are stored in files. */
enum tick_mark {
	TICK__NO_MARK,
	TICK__MISSED,
	TICK__THROTTLED,
	TICK__LOST,
	TICK__OFFLINE,
	TICK__NR_MARKS,
};

/*
 * Counts are totals since the start, so a missing tick loses none. A cell that has a mark
 * keeps the counts of its last tick.
 */
struct leader_row {
	/* In nanoseconds since the start. */
	u64			time;
	size_t			nr;
	struct stat_cell	*cells;
	u8			*marks;
};

#endif /* __PERF_STAT_LEADER_ROW_H */
