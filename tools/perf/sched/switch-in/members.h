/* SPDX-License-Identifier: GPL-2.0 */
/* The target's threads, by their ids in tracepoints, to pick their wake-ups from all. */
#ifndef __PERF_SCHED_SWITCH_IN_MEMBERS_H
#define __PERF_SCHED_SWITCH_IN_MEMBERS_H

#include <linux/types.h>
#include <stdbool.h>
#include "util/hashmap.h"

/* The CPUs' rings are read one after another, so these may come in any order of time. */
void members__seen(struct hashmap *members, int tid, u64 time);
void members__exited(struct hashmap *members, int tid, u64 time);
bool members__has(const struct hashmap *members, int tid, u64 time);
/* Call after each reading of all rings. It forgets those that had exited by the one before. */
void members__prune(struct hashmap *members);

#endif /* __PERF_SCHED_SWITCH_IN_MEMBERS_H */
