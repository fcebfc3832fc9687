/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Adds up perf wall's spans within one batch, and within the typical ones, and sets the two side by
 * side. A batch with no thread, which is one from the control fd, has the time of all threads.
 */
#ifndef __PERF_STAT_BATCH_EXPLAIN_EXCESS_H
#define __PERF_STAT_BATCH_EXPLAIN_EXCESS_H

#include "stat/batch/explain/windows.h"
#include "wall/paths.h"

/* In a batch with no thread, the row's @end is whose time it is. Otherwise that is NULL. */
struct excess_row {
	struct wall_row	row;
	/* The mean for a typical batch. */
	u64		typical_ns;
};

struct excess_side {
	struct wall_rows	rows;
	/* The row of the last span in each state. */
	struct wall_row		*guesses[WALL__NR_STATES];
	/* The time that the spans have covered, and the CPU samples in it. */
	u64			ns, nr_samples;
	/* See wall_cpu_histories.parts_left. */
	u64			parts_left;
};

struct batch_excess {
	struct window			window;
	const struct windows		*typical_windows;
	struct wall_cpu_histories	*histories;
	/* The caller may set it. perf's own wait for a batch's end is no cause of that batch. */
	int				own_pid;
	struct excess_side		chosen, typical;
	/* The batch's own thread, once it has had a span there. */
	struct wall_thread		*thread;
	struct wall_paths		paths;

	/* batch_excess__finish() sets the rest. The largest excess comes first. */
	struct excess_row		*rows;
	size_t				nr_rows;
	/* The mean duration of the typical batches. */
	u64				typical_ns;
	/* What the thread's waits came down to, the longest first; see wall/paths.h. */
	struct wall_rows		path_rows;
};

void batch_excess__init(struct batch_excess *excess, struct window window,
			const struct windows *typical, struct wall_cpu_histories *histories);
/* It takes a void pointer, to serve as a sink. */
void batch_excess__add_span(void *ctx, const struct wall_span *span);
void batch_excess__finish(struct batch_excess *excess);
/* The threads must still be there. It also takes one that is all zeroes. */
void batch_excess__exit(struct batch_excess *excess);

static inline s64 excess_row__excess(const struct excess_row *row)
{
	return (s64)(row->row.ns - row->typical_ns);
}

void excess_rows__sort(struct excess_row *rows, size_t nr);

#endif /* __PERF_STAT_BATCH_EXPLAIN_EXCESS_H */
