/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_HISTORY_MEMORY_STORE_H
#define __PERF_SNAPSHOT_HISTORY_MEMORY_STORE_H

#include "snapshot/history/budget.h"
#include "snapshot/history/files.h"
#include "snapshot/history/queue.h"

struct store_losses {
	/* Records that the kernel found no room for. */
	u64	in_rings;
	u64	in_hardware;
	u64	throttles;
	/* Records that we found no room for. */
	u64	at_cap;
	/* What was given up for lack of memory: names, maps, and records about tasks. */
	u64	task_updates;
};

/* Takes each record, in time order, to the task table and to history. */
struct memory_store {
	struct budget		budget;
	struct mapped_files	files;
	struct task_table	tasks;
	struct history		history;
	struct snapshot_queue	queue;
	/* Called, if set, for a sampled task that the table is not sure of. */
	void			(*look_up)(struct memory_store *store, u32 pid, u32 tid, u64 time);
	struct store_losses	lost;
	/* Counted in @lost.in_rings ahead of the kernel's own LOST records. */
	u64			announced;
};

struct store_config {
	/* Of --snapshot-memory, --snapshot-window, --snapshot-after, and so on. */
	u64			memory, window, aftermath;
	unsigned int		length;
	enum queue_full		when_full;
	/* It has the id fields that all events share. */
	u64			sample_type;
	struct binary_binder	*binder;
};

void memory_store__init(struct memory_store *store, const struct store_config *config, u64 now);
void memory_store__exit(struct memory_store *store);
/* Frees what has left the window. Call it several times a second. */
void memory_store__age(struct memory_store *store, u64 now);

void memory_store__add(void *store, const union perf_event *event);
int memory_store__describe(struct memory_store *store, const union perf_event *event, u64 time);
void memory_store__lost_so_far(struct memory_store *store, u64 total, int cpu, u64 time);

#endif /* __PERF_SNAPSHOT_HISTORY_MEMORY_STORE_H */
