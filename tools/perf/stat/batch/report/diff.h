/* SPDX-License-Identifier: GPL-2.0 */
/* perf batch diff: reads the files of both sides, and prints their comparison. */
#ifndef __PERF_STAT_BATCH_REPORT_DIFF_H
#define __PERF_STAT_BATCH_REPORT_DIFF_H

#include "stat/batch/report/verdict.h"

/* The files of one side, each of which is one run. It starts as all zeroes. */
struct diff_files {
	char	**paths;
	size_t	nr, size;
};

/* @list is one file, or several with commas between them. Returns NULL, or what is wrong. */
const char *diff_files__add(struct diff_files *files, const char *list);
void diff_files__exit(struct diff_files *files);

enum diff_status batch__diff(const struct diff_opts *opts, const struct diff_files files[NR_SIDES]);

#endif /* __PERF_STAT_BATCH_REPORT_DIFF_H */
