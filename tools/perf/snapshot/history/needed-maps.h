/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the mappings that a sample needs, so that history has notes of those and no others. It
 * runs on the main thread, for every sample.
 *
 * Any word of a sample may be an address: in a call chain, a branch, a register or a copied
 * stack. So each word is tried, and no field is parsed. A number that only looks like an
 * address costs no more than a needless note.
 */
#ifndef __PERF_SNAPSHOT_HISTORY_NEEDED_MAPS_H
#define __PERF_SNAPSHOT_HISTORY_NEEDED_MAPS_H

#include "snapshot/history/history.h"

/* So many notes, and the largest sample, fit into one chunk. */
#define NEEDED_MAPS_MAX 384

/* The mappings that one sample needs, and that history's newest chunk has no note of. */
struct needed_maps {
	unsigned int	nr;
	/* The sample needs a mapping that its process has had to forget. */
	bool		forgotten;
	struct needed_map {
		struct span	*span;
		/*
		 * The index of the mapping that the sample hit: this one, or a later one that
		 * this helps a reader with.
		 */
		unsigned int	lead;
	} all[NEEDED_MAPS_MAX];
};

/* Adds to @needed, which starts empty. The process must own its address space. */
void needed_maps__find(struct needed_maps *needed, const struct history *history,
		       const struct process *process, const union perf_event *sample);
/* Appends the notes. The newest chunk must be the same as at the search, and have room. */
void needed_maps__note(const struct needed_maps *needed, struct history *history,
		       const struct process *process, u64 time);

#endif /* __PERF_SNAPSHOT_HISTORY_NEEDED_MAPS_H */
