/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Copies the records of a source, such as --switch-in, into rings laid out like the kernel's, so
 * that rings.c merges them with the rest in time order. Main thread only.
 */
#ifndef __PERF_SNAPSHOT_HISTORY_SOURCE_RINGS_H
#define __PERF_SNAPSHOT_HISTORY_SOURCE_RINGS_H

#include "sched/source.h"

struct record_layout;
struct rings;

struct source_rings {
	struct record_source	*source;
	struct source_ring	*rings;
	int			nr_rings;
	const struct record_layout *layout;
	u64			complete_until;
};

/* @source may be NULL. Returns 0 or a negative errno. */
int source_rings__init(struct source_rings *copies, struct record_source *source,
		       struct rings *rings);
void source_rings__exit(struct source_rings *copies);
/* The bytes of these rings, and of the source's own buffers. */
u64 source_rings__memory(const struct source_rings *copies);
/*
 * Copies what is new, and with @count_losses also the losses that the kernel has not reported
 * yet. Returns the time up to which the rings have every record: NEVER, unless one has filled
 * up.
 */
u64 source_rings__fill(struct source_rings *copies, bool count_losses);

#endif /* __PERF_SNAPSHOT_HISTORY_SOURCE_RINGS_H */
