/* SPDX-License-Identifier: GPL-2.0 */
/* perf batch diff: prints the comparison of each label and event of two batch files. */
#ifndef __PERF_STAT_BATCH_REPORT_DIFF_H
#define __PERF_STAT_BATCH_REPORT_DIFF_H

#include "stat/batch/report/compare.h"

/* The exit statuses. */
enum diff_status {
	DIFF__PASSED,
	DIFF__REGRESSED,
	DIFF__FAILED,
};

enum diff_status batch__diff(const struct diff_opts *opts, const char *old_path,
			     const char *new_path);

#endif /* __PERF_STAT_BATCH_REPORT_DIFF_H */
