/* SPDX-License-Identifier: GPL-2.0 */
/* Puts probes in place. They belong to descriptors, so they go when perf does, however it ends. */
#ifndef __PERF_STAT_BATCH_PROBE_LINKS_H
#define __PERF_STAT_BATCH_PROBE_LINKS_H

#include "stat/batch/probe/sites.h"

struct bpf_program;

struct probe_links {
	struct bpf_program	*program;
	struct bpf_link		**at;
	size_t			nr;
	/* How many times probes were added. */
	u32			generation;
};

/*
 * Probes those of @sites that are new, in the process @pid or, if that is -1, in all. Returns 0,
 * or prints why not and returns -1.
 */
int probe_links__add(struct probe_links *links, struct probe_sites *sites, pid_t pid);
void probe_links__exit(struct probe_links *links);

#endif /* __PERF_STAT_BATCH_PROBE_LINKS_H */
