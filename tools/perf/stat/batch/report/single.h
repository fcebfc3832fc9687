/* SPDX-License-Identifier: GPL-2.0 */
/* Compares one run of each side. Only the variation within the two can show the noise. */
#ifndef __PERF_STAT_BATCH_REPORT_SINGLE_H
#define __PERF_STAT_BATCH_REPORT_SINGLE_H

#include "stat/batch/report/verdict.h"

/* Takes two loaded files, and prints the table. */
enum diff_status single_runs__print(const struct diff_opts *opts,
				    const struct batch_input sides[NR_SIDES]);

#endif /* __PERF_STAT_BATCH_REPORT_SINGLE_H */
