/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turns a batch's raw counts into the columns of a batch file: one for each line that perf
 * stat would print. After setup, it belongs to the collector thread.
 */
#ifndef __PERF_STAT_BATCH_RECORD_COLUMNS_H
#define __PERF_STAT_BATCH_RECORD_COLUMNS_H

#include "stat/batch/file/format.h"
#include "stat/rows.h"

struct batch_columns {
	struct stat_rows	*rows;
	/* Some column is not just one cell, so rows go through perf stat's aggregation. */
	bool			aggregates;
	size_t			nr;
	struct batch_column	*all;
	struct column_source	*sources;
	/* The batch that was last loaded. */
	struct batch_value	*values;
};

/* @columns must be zeroed, and the events open. Returns 0 or a negative errno. */
int batch_columns__init(struct batch_columns *columns, struct stat_rows *rows);
void batch_columns__exit(struct batch_columns *columns);
void batch_columns__load(struct batch_columns *columns, const struct batch *batch,
			 const struct stat_cell *cells);

#endif /* __PERF_STAT_BATCH_RECORD_COLUMNS_H */
