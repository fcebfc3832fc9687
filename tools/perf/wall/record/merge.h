/* SPDX-License-Identifier: GPL-2.0 */
/* Reads all rings of all CPUs in the order of time, and makes the file's records of them. */
#ifndef __PERF_WALL_RECORD_MERGE_H
#define __PERF_WALL_RECORD_MERGE_H

#include "common/heap.h"
#include "wall/record/cpu-rings.h"
#include "wall/record/processes.h"

/* The reader's place in one CPU's ring of events. */
struct event_cursor {
	u64	head, tail;
	/* Of the last event that was read. */
	u64	time;
};

struct merge {
	struct program		*program;
	struct cpu_rings	*rings;
	struct processes	*processes;
	struct output		*output;
	struct event_cursor	*cursors;
	/* When recording last came on. */
	u64			resumed_at;
	struct heap		due;
	/* Room for a record that wraps around the end of its ring. */
	void			*whole;
};

/* The caller sets the first four fields. */
void merge__init(struct merge *merge);
void merge__exit(struct merge *merge);
/* Reads what has happened until now, and returns that time. */
u64 merge__run(struct merge *merge);
/* Tells of the losses that no later record of their ring has reported. Recording must be off. */
void merge__add_last_losses(struct merge *merge, u64 now);

#endif /* __PERF_WALL_RECORD_MERGE_H */
