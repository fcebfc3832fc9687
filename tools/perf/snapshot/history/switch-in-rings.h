/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Copies the records of --switch-in into rings laid out like the kernel's, one for each CPU, so
 * that rings.c merges them with the rest in time order. Main thread only.
 */
#ifndef __PERF_SNAPSHOT_HISTORY_SWITCH_IN_RINGS_H
#define __PERF_SNAPSHOT_HISTORY_SWITCH_IN_RINGS_H

#include "sched/switch-in/hooks.h"

struct record_layout;
struct rings;

struct switch_in_rings {
	struct switch_in	*switch_in;
	struct switch_in_ring	*rings;
	int			nr_rings;
	const struct record_layout *layout;
	u64			complete_until;
};

/* @switch_in may be NULL. Returns 0 or a negative errno. */
int switch_in_rings__init(struct switch_in_rings *copies, struct switch_in *switch_in,
			  struct rings *rings);
void switch_in_rings__exit(struct switch_in_rings *copies);
/* The bytes of these rings, and of the kernel's that --switch-in and --wakeups fill them from. */
u64 switch_in_rings__memory(const struct switch_in_rings *copies);
/*
 * Copies what is new, and with @count_losses also the losses that the kernel has not reported
 * yet. Returns the time up to which the rings have every record: NEVER, unless one has filled
 * up.
 */
u64 switch_in_rings__fill(struct switch_in_rings *copies, bool count_losses);

#endif /* __PERF_SNAPSHOT_HISTORY_SWITCH_IN_RINGS_H */
