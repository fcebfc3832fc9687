/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the ring buffers of all CPUs as one stream in time order. Main thread only. */
#ifndef __PERF_SNAPSHOT_HISTORY_RINGS_H
#define __PERF_SNAPSHOT_HISTORY_RINGS_H

#include "common/heap.h"
#include "common/ring.h"
#include "snapshot/history/layout.h"
#include "util/hashmap.h"

struct ring {
	struct ring_cursor	cursor;
	int			cpu;
	/* How far rings__look_ahead() has come in this drain. */
	u64			ahead;
	/* The time of the next record, or else of the last one read. */
	u64			time;
	/* It was so full at the last drain that the kernel may have dropped records. */
	bool			was_full;
	/* Its writer waits for room. */
	bool			never_drops;
};

struct rings {
	struct record_layout	layout;
	struct ring		*all;
	int			nr;
	/* During a drain: the rings that have a record to give. */
	struct heap		due;
	/* For a record that wraps around its ring's end, or gets another id. */
	void			*whole;
	/*
	 * Maps the id of a reopened event to a pointer to the id that the file's header has for
	 * it.
	 */
	struct hashmap		file_ids;
};

typedef void (*rings_record_fn)(void *ctx, const union perf_event *event);

int rings__init(struct rings *rings, int max_nr, u64 sample_type);
void rings__exit(struct rings *rings);
struct ring *rings__add(struct rings *rings, void *page, void *data, size_t size, int cpu);
/*
 * Passes on the records up to the time @until, which must have been read from the clock before
 * the call. Then all that led up to such a record, on whatever CPU, is already in a ring, and
 * no sample overtakes its task's FORK or MMAP2.
 *
 * Returns the ring that has been full for longest, or NULL.
 */
const struct ring *rings__drain(struct rings *rings, u64 until, rings_record_fn fn, void *ctx);
/* During a drain: calls @fn for each COMM record that is still in the rings, once. */
void rings__look_ahead(struct rings *rings, void (*fn)(void *ctx, u32 tid, bool exec), void *ctx);

#endif /* __PERF_SNAPSHOT_HISTORY_RINGS_H */
