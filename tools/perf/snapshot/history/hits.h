/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_HISTORY_HITS_H
#define __PERF_SNAPSHOT_HISTORY_HITS_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

struct history;
struct process;
struct span;
union perf_event;

/* So many notes, and the largest sample, fit into one chunk. */
#define HITS_MAX 384

/* The mappings that one sample needs, and that history's newest chunk has no note of. */
struct hits {
	unsigned int	nr;
	/* The sample needs a mapping that its process has had to forget. */
	bool		forgotten;
	struct hit {
		struct span	*span;
		/* The hit that needs this one, which is itself if the sample does. */
		unsigned int	lead;
	} all[HITS_MAX];
};

/* The process must own its address space. */
void hits__find(struct hits *hits, const struct history *history, const struct process *process,
		const union perf_event *sample);
size_t hits__size(const struct hits *hits);
/* The newest chunk must be the same as for hits__find(), and have room. */
void hits__note(const struct hits *hits, struct history *history, const struct process *process,
		u64 time);

#endif /* __PERF_SNAPSHOT_HISTORY_HITS_H */
