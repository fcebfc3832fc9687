/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_HISTORY_RELAY_H
#define __PERF_SNAPSHOT_HISTORY_RELAY_H

#include "sched/switch-in/hooks.h"

struct record_layout;
struct rings;

/* Rings like the kernel's for --switch-in's records, so that they are merged with the rest. */
struct relay {
	struct switch_in	*switch_in;
	struct relay_ring	*rings;
	int			nr_rings;
	const struct record_layout *layout;
	u64			complete_until;
};

/* @switch_in may be NULL. Returns 0 or a negative errno. */
int relay__init(struct relay *relay, struct switch_in *switch_in, struct rings *rings);
void relay__exit(struct relay *relay);
/* Of these rings, and of the kernel's that --switch-in and --wakeups fill them from. */
u64 relay__memory(const struct relay *relay);
/* Returns the time up to which the rings have every record: NEVER, unless one has filled up. */
u64 relay__fill(struct relay *relay, bool count_losses);

#endif /* __PERF_SNAPSHOT_HISTORY_RELAY_H */
