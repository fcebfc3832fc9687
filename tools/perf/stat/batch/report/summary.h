/* SPDX-License-Identifier: GPL-2.0 */
/* Prints the statistics of each label in a batch file, as tables or as lines for programs. */
#ifndef __PERF_STAT_BATCH_REPORT_SUMMARY_H
#define __PERF_STAT_BATCH_REPORT_SUMMARY_H

#include "stat/batch/report/input.h"

/* The dataset must be loaded. */
void batch__print_summary(const struct batch_input *input);

#endif /* __PERF_STAT_BATCH_REPORT_SUMMARY_H */
