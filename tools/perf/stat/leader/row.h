/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One interval of leader sampling. A tick is a sample of a leader, which has the counts of
 * its whole group. A row holds each CPU's tick that is nearest to the row's time.
 */
#ifndef __PERF_STAT_LEADER_ROW_H
#define __PERF_STAT_LEADER_ROW_H

#include <stdint.h>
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

#define STAMP_NONE UINT32_MAX

/*
 * When counts were taken, by CLOCK_MONOTONIC: a CPU's tick, or else perf's read of the event with
 * that index, which goes before the ticks. The other field is STAMP_NONE. Files store this.
 */
struct leader_stamp {
	u32	cpu, event;
	u64	time;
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
	/* Only in a live run: that start, by CLOCK_MONOTONIC, and the stamps of the new counts. */
	u64			start;
	struct leader_stamp	*stamps;
	size_t			nr_stamps;
};

#endif /* __PERF_STAT_LEADER_ROW_H */
