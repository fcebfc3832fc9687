/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where batches end up: printed (printer.c) or in a file (store.c). The collector thread
 * uses the sink while it runs, and the main thread before and after.
 */
#ifndef __PERF_STAT_BATCH_RECORD_SINK_H
#define __PERF_STAT_BATCH_RECORD_SINK_H

#include "stat/batch/batch.h"
#include "stat/rows.h"

/* Each call returns 0 or a negative errno. */
struct batch_sink {
	int	(*add)(struct batch_sink *sink, const struct batch *batch,
		       const struct stat_cell *cells);
	/* Writes all that was added. */
	int	(*flush)(struct batch_sink *sink, const struct batch_losses *losses);
	/* Called once, after the last flush. */
	int	(*finish)(struct batch_sink *sink);
	void	(*delete)(struct batch_sink *sink);
};

/* These return 0 or a negative errno. Even on failure, delete *@sink if it is set. */
int batch_printer__new(struct batch_sink **sink, struct stat_rows *rows);
int batch_store__new(struct batch_sink **sink, struct stat_rows *rows, const char *path,
		     const char *command, const struct batch_origin *origin);

#endif /* __PERF_STAT_BATCH_RECORD_SINK_H */
