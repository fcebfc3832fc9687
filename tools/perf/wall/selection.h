/* SPDX-License-Identifier: GPL-2.0 */
/* The part of a recording that the user asked for, by -i, --time, --symbol and the like. */
#ifndef __PERF_WALL_SELECTION_H
#define __PERF_WALL_SELECTION_H

#include "wall/thread.h"

/* The lists of threads are in symbol_conf, as they are for perf report. */
struct wall_selection {
	const char			*path, *times, *symbol;
	bool				force;
	/* @times, parsed for the file that is being read. */
	struct perf_time_interval	*ranges;
	int				nr_ranges;
};

/* Says what is wrong if @path is a pipe, or else returns NULL. */
const char *wall__refuse_pipe(const char *path);

bool wall_selection__has(const struct wall_thread *thread);
/* Calls @take with each part of @span that is in the selected time. */
void wall_selection__clip(const struct wall_selection *selection, const struct wall_span *span,
			  wall_span_fn *take, void *ctx);
/* Returns 0 if anything was selected; else -ENOENT, after a message. */
int wall_selection__check_any(const struct wall_selection *selection, bool has_any);

#endif /* __PERF_WALL_SELECTION_H */
