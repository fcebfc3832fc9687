/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The log's line for each take. A take must be cheap and touch no disk, so it is only noted, and
 * its line is written later. A flood of takes gets few lines. Main thread only.
 */
#ifndef __PERF_SNAPSHOT_TAKE_LOG_H
#define __PERF_SNAPSHOT_TAKE_LOG_H

#include "snapshot/history/queue.h"

/* This many takes in a row get a line each. After that, the log gets one line a second. */
#define TAKE_LOG_BURST 100

/* All zeroes is an empty one. */
struct take_log {
	/* Each line adds a second. This is where the sum has got to, by the snapshots' clock. */
	u64			paid_until;
	/* The takes since the last line that get none of their own. */
	u64			first_left_out, nr_left_out;
	unsigned int		nr;
	struct noted_take {
		u64		id, wall_time;
		struct take	take;
	}			noted[TAKE_LOG_BURST];
};

/* It makes no system calls. */
void take_log__note(struct take_log *log, const struct snapshot *snap);
/* Writes what has been noted. At exit, @now is NEVER. */
void take_log__flush(struct take_log *log, u64 now);

#endif /* __PERF_SNAPSHOT_TAKE_LOG_H */
