/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Follows wake-ups backwards. At each moment of a wait, the thread that later ended it was doing
 * something. If that was to wait for yet another thread, the path goes on. The moment is charged to
 * what the thread at the end of the path was doing.
 *
 * That needs the past of every thread. While it fits, all spans are kept and the result is exact.
 * Beyond that, only those are kept that hold a point of a grid in time, and paths are followed at
 * these points.
 */
#ifndef __PERF_WALL_PATHS_H
#define __PERF_WALL_PATHS_H

#include "wall/cpu-history.h"
#include "wall/rows.h"

#define WALL_PATH_SPANS (1 << 18)

struct wall_paths {
	/* The most spans to keep, and the most points to follow. */
	size_t			limit;
	const struct wall_cpu_histories *histories;
	/* The grid's step. Each is a multiple of those before it. */
	u64			step;
	size_t			nr_spans;
	/* Those with a past, which is in their @priv. */
	struct wall_thread	**threads;
	size_t			nr_threads, max_threads;
};

void wall_paths__init(struct wall_paths *paths, const struct wall_cpu_histories *histories,
		      size_t limit);
/* The threads must still be there. It also takes paths that are all zeroes. */
void wall_paths__exit(struct wall_paths *paths);
/* Takes the spans of all threads, also of those that are not selected. */
void wall_paths__add_span(struct wall_paths *paths, const struct wall_span *span);

struct wall_path_question {
	size_t	nr_roles;
	/* The keys have roles and groups in place of threads; only waits under --symbol count. */
	bool	by_role, under_symbol;
};

/* Adds the blocked time of the threads that have a role to @rows. */
void wall_paths__follow(struct wall_paths *paths, struct wall_rows *rows,
			const struct wall_path_question *question);

#endif /* __PERF_WALL_PATHS_H */
