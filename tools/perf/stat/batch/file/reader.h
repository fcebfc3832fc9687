/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_STAT_BATCH_FILE_READER_H
#define __PERF_STAT_BATCH_FILE_READER_H

#include <stdio.h>
#include "stat/batch/file/format.h"

struct batch_reader {
	FILE			*file;
	char			*command;
	/* The first is the duration, in seconds; the events follow. */
	struct batch_column	*columns;
	size_t			nr_columns;

	/* The row last read. All its text is safe to print. */
	struct batch		batch;
	struct batch_value	*values;
	/* As far as it has read. */
	struct batch_losses	losses;
	/* Why it has stopped before the file's end. The rows before are good. */
	const char		*problem;

	u8			*block;
	struct cursor		rows;
	struct row_context	context;
	bool			ended;
};

/* False, with a problem, if it cannot. Exit either way; the file stays the caller's. */
bool batch_reader__init(struct batch_reader *reader, FILE *file);
/* False at the end, and at a problem. */
bool batch_reader__next(struct batch_reader *reader);
void batch_reader__exit(struct batch_reader *reader);

#endif /* __PERF_STAT_BATCH_FILE_READER_H */
