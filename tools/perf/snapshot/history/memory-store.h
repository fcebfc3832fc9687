/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that the recorder holds in memory: the tasks, the recent records, and the snapshots of
 * them. Each record comes through here, in time order, updates the task table, and is appended
 * to history with the notes that it needs. It makes no system calls, so unit tests can drive
 * it. Main thread only.
 */
#ifndef __PERF_SNAPSHOT_HISTORY_MEMORY_STORE_H
#define __PERF_SNAPSHOT_HISTORY_MEMORY_STORE_H

#include "snapshot/history/budget.h"
#include "snapshot/history/files.h"
#include "snapshot/history/queue.h"

struct store_losses {
	/* Records that the kernel dropped, as a ring was full. */
	u64	in_rings;
	/* The sum of LOST_SAMPLES records, and the number of THROTTLE records. */
	u64	in_hardware;
	u64	throttles;
	/* Records that were dropped at the memory cap. */
	u64	at_cap;
	/* Names, maps and records about tasks that were given up for lack of memory. */
	u64	task_updates;
};

struct memory_store {
	struct budget		budget;
	struct mapped_files	files;
	struct task_table	tasks;
	struct history		history;
	struct snapshot_queue	queue;
	/*
	 * If set, it is called for a sampled task that is unknown or stale, to read it from
	 * /proc.
	 */
	void			(*look_up)(struct memory_store *store, u32 pid, u32 tid, u64 time);
	struct store_losses	lost;
	/* The part of @lost.in_rings for which the kernel's LOST records are still to come. */
	u64			announced;
	/* The bytes of the crash store's entries that the budget has been charged. */
	u64			charged;
};

struct store_config {
	/* The options --snapshot-memory, -window and -after; then -queue and -full. */
	u64			memory, window, aftermath;
	unsigned int		length;
	enum queue_full		when_full;
	/* A sample type with the id fields that all events share. */
	u64			sample_type;
	struct binary_binder	*binder;
	/* It may be opened later, but before the first record comes. */
	struct crash_store	*crash;
};

void memory_store__init(struct memory_store *store, const struct store_config *config, u64 now);
void memory_store__exit(struct memory_store *store);
/* Frees what has left the window. Call it several times a second. */
void memory_store__age(struct memory_store *store, u64 now);

/* Takes the next record from the rings. It is a rings_record_fn. */
void memory_store__add(void *store, const union perf_event *event);
/*
 * Learns from a record that says what a task, a kernel address or a cgroup is, without adding
 * it to history. A failure counts as a loss.
 */
void memory_store__describe(struct memory_store *store, const union perf_event *event, u64 time);
/*
 * Takes the @total of the events' own counts of lost records. The kernel writes a LOST record
 * only with the next record that fits, which is too late for a take that follows a stall.
 */
void memory_store__lost_so_far(struct memory_store *store, u64 total, int cpu, u64 time);

#endif /* __PERF_SNAPSHOT_HISTORY_MEMORY_STORE_H */
