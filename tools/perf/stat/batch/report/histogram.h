/* SPDX-License-Identifier: GPL-2.0 */
/* Prints a text histogram of one column's values. */
#ifndef __PERF_STAT_BATCH_REPORT_HISTOGRAM_H
#define __PERF_STAT_BATCH_REPORT_HISTOGRAM_H

#include "stat/batch/report/column.h"

/* Reorders @values. */
void batch__print_histogram(const struct batch_column *column, double *values, size_t nr);

#endif /* __PERF_STAT_BATCH_REPORT_HISTOGRAM_H */
