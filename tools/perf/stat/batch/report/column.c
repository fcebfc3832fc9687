// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdio.h>
#include <string.h>
#include "stat/batch/report/column.h"
#include "util/hashmap.h"

/* Returns 0 if the column is not a time. */
static double nanoseconds_per_count(const struct batch_column *column)
{
	const char *unit = column->unit;

	return column->scale * (!strcmp(unit, "s") ? 1e9 : !strcmp(unit, "msec") ? 1e6 :
				!strcmp(unit, "ns"));
}

bool batch_column__is_time(const struct batch_column *column)
{
	return nanoseconds_per_count(column);
}

static bool is_like(const void *columns, u32 id, const void *key)
{
	const struct batch_column *column = (const struct batch_column *)columns + id - 1;
	const struct batch_column *like = key;

	return !strcmp(column->name, like->name) && column->scale == like->scale;
}

bool column_index__add(struct hash_index *index, const struct batch_column *columns)
{
	return hash_index__add(index, str_hash(columns[index->nr].name), index->nr + 1);
}

size_t column_index__find(const struct hash_index *index, const struct batch_column *columns,
			  const struct batch_column *like)
{
	u32 id = hash_index__find(index, str_hash(like->name), is_like, columns, like);

	return id ? id - 1 : index->nr;
}

struct value_text batch_column__rounded(const struct batch_column *column, double count)
{
	static const char * const units[] = { "ns", "us", "ms", "s" };
	double per_count = nanoseconds_per_count(column);
	double value = count * (per_count ?: column->scale);
	struct value_text text;
	int unit = 0;

	if (isnan(count))
		return (struct value_text){ "-" };
	while (per_count && value >= 1000 && unit < 3) {
		value /= 1000;
		unit++;
	}
	snprintf(text.s, sizeof(text.s), value >= 1000 ? "%.0f%s" : "%.4g%s", value,
		 per_count ? units[unit] : "");
	return text;
}

struct value_text batch_column__exact(const struct batch_column *column, double count)
{
	double value = count * (column ? column->scale : 1);
	struct value_text text;

	snprintf(text.s, sizeof(text.s),
		 value == floor(value) && value < 1e20 ? "%.0f" : "%.15g", value);
	return text;
}

void batch_column__put(const struct batch_column *column, double count, struct line_writer *out,
		       const char *name)
{
	line_writer__number(out, name,
			    isfinite(count) ? batch_column__exact(column, count).s : NULL);
}

const char *batch_column__title(const struct batch_column *column, char *buf, size_t size)
{
	if (!*column->unit || batch_column__is_time(column))
		return column->name;
	snprintf(buf, size, "%s (%s)", column->name, column->unit);
	return buf;
}
