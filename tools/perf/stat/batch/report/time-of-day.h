/* SPDX-License-Identifier: GPL-2.0 */
/* The time of day at which a batch began, in a form that can be matched with logs. */
#ifndef __PERF_STAT_BATCH_REPORT_TIME_OF_DAY_H
#define __PERF_STAT_BATCH_REPORT_TIME_OF_DAY_H

#include "stat/batch/batch.h"

/* Local time, such as 2030-01-31T23:59:59.123456+01:00. The text lasts until the next call. */
const char *batch__time_of_day(const struct batch *batch);

#endif /* __PERF_STAT_BATCH_REPORT_TIME_OF_DAY_H */
