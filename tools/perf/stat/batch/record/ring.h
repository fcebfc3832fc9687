/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Takes libperfctl's rows out of the shared memory, and trusts none of that memory. It makes
 * no system calls. There is one reader: the collector thread, and after its end the main
 * thread.
 */
#ifndef __PERF_STAT_BATCH_RECORD_RING_H
#define __PERF_STAT_BATCH_RECORD_RING_H

#include "common/perfctl-abi.h"
#include "stat/batch/batch.h"
#include "stat/cell.h"

/* A larger ring uses the part beyond this size only while perf is behind. */
#define BATCH_RING_LAP (16ULL << 20)

typedef void batch_fn(void *ctx, struct batch *batch, const struct stat_cell *cells);

/* Where an event's group and count are in a row's words, and the cell that they go to. */
struct ring_event {
	u32	group_word, count_word;
	size_t	cell;
};

/* This is all in perf's private memory, so programs cannot change it. */
struct batch_ring {
	struct perfctl_shared	*shared;
	u32			nr_slots, nr_words, nr_events;
	/* Past this slot, perf sends the writers back to the first when it can. 0 is never. */
	u32			lap_slots;
	struct ring_event	events[PERFCTL_MAX_EVENTS];
	/* A whole row of cells. Those that no event fills keep their initial value. */
	struct stat_cell	*cells;

	u64			tail;
	/* Up to the last drain, writers have used only this many slots. */
	u32			nr_used;
	/* The last drain ended at a row that was still being written. */
	bool			stalled;
	/* The latest slots that were passed over unfinished. Older ones wait for a later lap. */
	struct perfctl_row	*passed[256];
	u32			nr_passed;
	u64			nr_damaged, nr_half_written, nr_open;
	/* The last label as the program wrote it, and as it is safe to print. */
	char			raw_label[LABEL_MAX + 1], label[LABEL_MAX + 1];
};

/* Calls @fn for the rows that are ready, at most a ring's worth. Starts are CLOCK_MONOTONIC. */
void batch_ring__drain(struct batch_ring *ring, batch_fn *fn, void *ctx);
/* Tells the programs to stop, and calls @fn for the remaining rows. */
void batch_ring__close(struct batch_ring *ring, batch_fn *fn, void *ctx);
void batch_ring__count_losses(const struct batch_ring *ring, struct batch_losses *losses);

#endif /* __PERF_STAT_BATCH_RECORD_RING_H */
