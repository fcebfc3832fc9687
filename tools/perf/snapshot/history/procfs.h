/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads a task's name and maps from /proc, when the task table does not know the task or
 * records about it may have been lost. Main thread only, during a drain.
 */
#ifndef __PERF_SNAPSHOT_HISTORY_PROCFS_H
#define __PERF_SNAPSHOT_HISTORY_PROCFS_H

#include <linux/types.h>
#include "util/hashmap.h"

struct memory_store;
struct machine;
struct rings;

struct procfs {
	struct machine	*machine;
	struct rings	*rings;
	/* Also read the mappings that are not code, for perf record -d. */
	bool		data_maps;
	/* The caller's allowance of lookups until its next tick. */
	int		lookups_left;
	/* The tasks whose exec or new name is still in the rings. Clear it after each drain. */
	struct hashmap	changes;
};

/* Marks the task as up to date even if /proc has nothing of use, so that it is tried once. */
void procfs__look_up(struct procfs *procfs, struct memory_store *store, u32 pid, u32 tid, u64 time);
bool procfs__is_alive(u32 tid);

#endif /* __PERF_SNAPSHOT_HISTORY_PROCFS_H */
