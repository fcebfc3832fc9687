/* SPDX-License-Identifier: GPL-2.0 */
/* perf batch compare: records two commands in turns, until it can judge the change. */
#ifndef __PERF_STAT_BATCH_COMPARE_TURNS_H
#define __PERF_STAT_BATCH_COMPARE_TURNS_H

#include "stat/batch/compare/record-args.h"
#include "stat/batch/report/verdict.h"

struct compare_opts {
	struct diff_opts	diff;
	struct record_args	record;
	const char		*commands[NR_SIDES];
	/* Each is 0 unless the user gave it. The limit is in nanoseconds. */
	unsigned int		nr_runs;
	u64			time_limit;
	bool			quiet;
};

/* Returns a diff_status, or 128 plus the signal that stopped it. */
int batch__compare(const struct compare_opts *opts);

#endif /* __PERF_STAT_BATCH_COMPARE_TURNS_H */
