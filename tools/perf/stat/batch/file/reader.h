/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a batch file row by row, in constant memory. It trusts nothing in the file. */
#ifndef __PERF_STAT_BATCH_FILE_READER_H
#define __PERF_STAT_BATCH_FILE_READER_H

#include <stdio.h>
#include "stat/batch/file/format.h"

struct batch_reader {
	FILE			*file;
	char			*command;
	struct batch_origin	origin;
	/* The first column is the duration, in seconds; the events follow. */
	struct batch_column	*columns;
	size_t			nr_columns;

	/* Set by the caller after init. Otherwise the rows of regions are skipped. */
	bool			wants_regions;

	/* The row last read. All its text is safe to print. */
	struct batch		batch;
	struct batch_value	*values;
	/* The losses up to the last row read. */
	struct batch_losses	losses;
	/* Why reading has stopped before the file's end, or NULL. Earlier rows are good. */
	const char		*problem;

	u8			*block;
	struct cursor		rows;
	struct row_context	context;
	/* What makes a start a time of day: before the clock's last step, and from then on. */
	u64			offsets[2], stepped_at;
	bool			ended;
};

/* On failure, returns false and sets @problem. Exit it either way, and close @file yourself. */
bool batch_reader__init(struct batch_reader *reader, FILE *file);
/* Reads the next row. False at the end, and at a problem. */
bool batch_reader__next(struct batch_reader *reader);
void batch_reader__exit(struct batch_reader *reader);

#endif /* __PERF_STAT_BATCH_FILE_READER_H */
