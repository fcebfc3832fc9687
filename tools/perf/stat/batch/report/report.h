/* SPDX-License-Identifier: GPL-2.0 */
/* perf batch report: prints a file's rows, or else its summary. */
#ifndef __PERF_STAT_BATCH_REPORT_REPORT_H
#define __PERF_STAT_BATCH_REPORT_REPORT_H

#include "stat/batch/report/input.h"

struct report_opts {
	struct batch_view	view;
	const char		*path;
	bool			rows, regions, slowest_set;
	unsigned int		slowest;
};

/* Returns the exit status. */
int batch__report(const struct report_opts *opts);

#endif /* __PERF_STAT_BATCH_REPORT_REPORT_H */
