/* SPDX-License-Identifier: GPL-2.0 */
/* Formats the values of a batch file's column. They are passed as counts, before scaling. */
#ifndef __PERF_STAT_BATCH_REPORT_COLUMN_H
#define __PERF_STAT_BATCH_REPORT_COLUMN_H

#include "common/line-writer.h"
#include "stat/batch/file/format.h"

/* Returned by value, so that several fit in one printf(). */
struct value_text {
	char	s[48];
};

/* For people: rounded, and a time has the unit that suits it. NAN is "-". */
struct value_text batch_column__rounded(const struct batch_column *column, double count);
/* For programs: in the column's unit, with no digit of a count lost. */
struct value_text batch_column__exact(const struct batch_column *column, double count);
/* Adds the exact text as a field, which is empty unless @count is finite. NULL is no scaling. */
void batch_column__put(const struct batch_column *column, double count, struct line_writer *out,
		       const char *name);
bool batch_column__is_time(const struct batch_column *column);
/* Whether two files' columns have the same name and scale. */
bool batch_column__is_like(const struct batch_column *column, const struct batch_column *other);
/* The name, and the unit if the rounded values lack it. May return @buf. */
const char *batch_column__title(const struct batch_column *column, char *buf, size_t size);

#endif /* __PERF_STAT_BATCH_REPORT_COLUMN_H */
