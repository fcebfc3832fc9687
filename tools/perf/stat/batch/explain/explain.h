/* SPDX-License-Identifier: GPL-2.0 */
/* perf batch explain: chooses a batch, and reads its time from the file of --wall. */
#ifndef __PERF_STAT_BATCH_EXPLAIN_EXPLAIN_H
#define __PERF_STAT_BATCH_EXPLAIN_EXPLAIN_H

#include "stat/batch/report/input.h"

struct explain_opts {
	/* Only its label and json apply. */
	struct batch_view	view;
	const char		*path;
	/* Of the batch, or 0 for the slowest. */
	u64			number;
	bool			force;
};

/* Returns the exit status. */
int batch__explain(const struct explain_opts *opts);

#endif /* __PERF_STAT_BATCH_EXPLAIN_EXPLAIN_H */
