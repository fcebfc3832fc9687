/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The target's threads, by the ids that tracepoints give them, to pick their wake-ups from those
 * of the whole machine. The table is an idmap, which idmap__free() frees.
 */
#ifndef __PERF_SCHED_SWITCH_IN_MEMBERS_H
#define __PERF_SCHED_SWITCH_IN_MEMBERS_H

#include <linux/types.h>
#include "util/hashmap.h"

enum member_event { MEMBER__SEEN, MEMBER__EXITED };

/* The CPUs' rings are read one after another, so the events may come in any order of time. */
void members__note(struct hashmap *members, int tid, enum member_event event, u64 time);
/* Whether the id was a member's at @time. After that member's exit, any task may get it. */
bool members__has(const struct hashmap *members, int tid, u64 time);
/* Call between rounds. It forgets the threads that had already exited at the last call. */
void members__prune(struct hashmap *members);

#endif /* __PERF_SCHED_SWITCH_IN_MEMBERS_H */
