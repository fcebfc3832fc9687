/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_STAT_BATCH_RECORD_SINK_H
#define __PERF_STAT_BATCH_RECORD_SINK_H

#include "stat/batch/batch.h"
#include "stat/rows.h"

/* Where batches end up. Each call returns 0 or a negative errno. */
struct batch_sink {
	int	(*add)(struct batch_sink *sink, const struct batch *batch,
		       const struct stat_cell *cells);
	/* Writes all that was added. */
	int	(*flush)(struct batch_sink *sink, const struct batch_losses *losses);
	/* After the last flush. */
	int	(*finish)(struct batch_sink *sink);
	void	(*delete)(struct batch_sink *sink);
};

/* The events must be open. Both leave *@sink to be deleted, if it is set, even on failure. */
int batch_printer__new(struct batch_sink **sink, struct stat_rows *rows);
int batch_store__new(struct batch_sink **sink, struct stat_rows *rows, const char *path);

#endif /* __PERF_STAT_BATCH_RECORD_SINK_H */
