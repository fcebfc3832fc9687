/* SPDX-License-Identifier: GPL-2.0 */
/* Finds a batch file's columns, and formats their values, which are counts before scaling. */
#ifndef __PERF_STAT_BATCH_REPORT_COLUMN_H
#define __PERF_STAT_BATCH_REPORT_COLUMN_H

#include "common/index.h"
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
/* The name, and the unit if the rounded values lack it. May return @buf. */
const char *batch_column__title(const struct batch_column *column, char *buf, size_t size);

/* Adds the first of @columns that @index lacks. Returns false if memory is short. */
bool column_index__add(struct hash_index *index, const struct batch_column *columns);
/* The place of the column with the name and scale of @like, or else the number of columns. */
size_t column_index__find(const struct hash_index *index, const struct batch_column *columns,
			  const struct batch_column *like);

#endif /* __PERF_STAT_BATCH_REPORT_COLUMN_H */
