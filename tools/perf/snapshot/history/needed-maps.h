/* SPDX-License-Identifier: GPL-2.0 */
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
		/* The hit that needs this one, which is itself if the sample does. */
		unsigned int	lead;
	} all[NEEDED_MAPS_MAX];
};

/* The process must own its address space. */
void needed_maps__find(struct needed_maps *needed, const struct history *history,
		       const struct process *process, const union perf_event *sample);
/* The newest chunk must be the same as for needed_maps__find(), and have room. */
void needed_maps__note(const struct needed_maps *needed, struct history *history,
		       const struct process *process, u64 time);

#endif /* __PERF_SNAPSHOT_HISTORY_NEEDED_MAPS_H */
