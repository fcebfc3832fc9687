/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Opens an evlist's events again on one CPU, for the main thread.
 *
 * A new event takes over the ring buffer and the descriptor number of the one that it
 * replaces, so the evlist goes on working as it is. A *late* CPU, which was offline at
 * the start, is not in the evlist. Its events and its ring buffer are kept here.
 */
#ifndef __PERF_SNAPSHOT_REOPEN_H
#define __PERF_SNAPSHOT_REOPEN_H

#include <linux/list.h>
#include <linux/types.h>
#include "common/toggle-watch.h"

struct cgroup;
struct cpu_events;
struct evlist;
struct hashmap;
struct perf_mmap;

struct reopener {
	/* The owner sets these. They tell it that a late CPU's ring is mapped, or has records. */
	void			(*mapped)(struct reopener *reopener, struct perf_mmap *ring);
	void			(*readable)(struct reopener *reopener);
	struct loop		*loop;
	/* If set, the id of each new event is added to it; see struct rings. */
	struct hashmap		*file_ids;

	/* In the list of struct coverage. */
	struct list_head	node;
	struct evlist		*evlist;
	/* By CPU number. */
	struct cpu_events	**cpus;
	int			nr_cpus;
	/* Records that the replaced events had lost. */
	u64			nr_lost;
	struct toggle_watch	toggles;
};

/* The events are open and mapped, and not yet enabled. Returns 0 or -ENOMEM. */
int reopener__init(struct reopener *reopener, struct evlist *evlist);
void reopener__exit(struct reopener *reopener);

/* False if there is nothing to do when the CPU comes online: per-task events outlast it. */
bool reopener__depends_on(const struct reopener *reopener, int cpu);
/* Marks the CPU's events as dead: those of @cgroup, or if that is NULL all that are bound to it. */
void reopener__invalidate(struct reopener *reopener, int cpu, const struct cgroup *cgroup);
/*
 * Replaces the dead events of a CPU that is online, whose ring must have been read since
 * the last call. Returns 0 or a negative errno; another call then goes on where this failed.
 * -ECHILD is final: the events are open, but too late for some threads to inherit them.
 */
int reopener__reopen(struct reopener *reopener, int cpu);

/* The ring buffer of a late CPU, or NULL. */
struct perf_mmap *reopener__late_ring(const struct reopener *reopener, int cpu);
/* The records that the events have lost so far, those of replaced and late ones too. */
u64 reopener__nr_lost(const struct reopener *reopener);

#endif /* __PERF_SNAPSHOT_REOPEN_H */
