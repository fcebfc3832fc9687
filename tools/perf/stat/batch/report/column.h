/* SPDX-License-Identifier: GPL-2.0 */
/* A column's values as text. */
#ifndef __PERF_STAT_BATCH_REPORT_COLUMN_H
#define __PERF_STAT_BATCH_REPORT_COLUMN_H

#include "stat/batch/file/format.h"

struct value_text {
	char	s[48];
};

/* For people: rounded, and a time has the unit that suits it. @count is before scaling. */
struct value_text batch_column__rounded(const struct batch_column *column, double count);
/* For programs: in the column's unit, with no digit of a count lost. */
struct value_text batch_column__exact(const struct batch_column *column, double count);
bool batch_column__is_time(const struct batch_column *column);
/* The name, and the unit if the short figures lack it. */
const char *batch_column__title(const struct batch_column *column, char *buf, size_t size);

#endif /* __PERF_STAT_BATCH_REPORT_COLUMN_H */
