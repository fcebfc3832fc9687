/* SPDX-License-Identifier: GPL-2.0 */
/* Prints the statistics of each label in a batch file, as tables or as lines for programs. */
#ifndef __PERF_STAT_BATCH_REPORT_SUMMARY_H
#define __PERF_STAT_BATCH_REPORT_SUMMARY_H

#include "stat/batch/report/dataset.h"
#include "stat/batch/report/input.h"

void batch__print_summary(const struct batch_view *view, const struct batch_input *input,
			  const struct batch_dataset *dataset);

#endif /* __PERF_STAT_BATCH_REPORT_SUMMARY_H */
