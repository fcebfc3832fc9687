/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a batch file, in blocks. Only one thread at a time may use a writer. */
#ifndef __PERF_STAT_BATCH_FILE_WRITER_H
#define __PERF_STAT_BATCH_FILE_WRITER_H

#include "stat/batch/file/format.h"

struct batch_writer {
	int			fd;
	size_t			nr_columns;
	/* The block being filled, after room for its header. */
	struct strbuf		block;
	struct row_context	context;
	/* The losses as last written. */
	struct batch_losses	losses;
};

/* All return 0 or a negative errno. The fd stays the caller's. */
int batch_writer__init(struct batch_writer *writer, int fd, const char *command,
		       const struct batch_column *columns, size_t nr_columns,
		       const struct batch_origin *origin);
int batch_writer__add(struct batch_writer *writer, const struct batch *batch,
		      const struct batch_value *values);
int batch_writer__flush(struct batch_writer *writer, const struct batch_losses *losses);
/* After a flush: the clock has been set, and showed @time_of_day at @start. */
int batch_writer__step_clock(struct batch_writer *writer, u64 start, u64 time_of_day);
/* Marks the file as complete. Call it after the last flush. */
int batch_writer__finish(struct batch_writer *writer);
void batch_writer__exit(struct batch_writer *writer);

#endif /* __PERF_STAT_BATCH_FILE_WRITER_H */
