/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_HISTORY_TASKS_H
#define __PERF_SNAPSHOT_HISTORY_TASKS_H

#include <linux/list.h>
#include <linux/types.h>
#include <stdbool.h>
#include "util/hashmap.h"

struct address_space;
struct mapped_files;
struct span;
union perf_event;

#define TASK_NAME_LEN 16

struct process {
	/* One for each of its threads in the table. */
	unsigned int		refs;
	/* The table's epoch in which @maps were known to be right. */
	unsigned int		epoch;
	u32			pid;
	/* The nearest ancestor that was not itself new, and so may outlive it; or 0. */
	u32			ancestor;
	u64			born;
	struct address_space	*maps;
	/* All but the leader, least recently made or sampled first. */
	struct list_head	threads;

	/* For feed.c: its records about tasks since a time, and its next look at /proc. */
	unsigned int		nr_task_records;
	u64			counted_since, may_look_up_at;
};

struct task {
	u32			pid, tid;
	struct process		*process;
	struct list_head	sibling;
	/* Empty if unknown. */
	char			comm[TASK_NAME_LEN];
	u64			since;
	unsigned int		epoch;
	/* History has nothing of it, not even its FORK. */
	bool			unmentioned;
	/* In the table's list once exited; the last record of it since then. */
	struct list_head	exited;
	u64			last_seen;
	/* History's chunk that says all this. */
	u64			noted_in;
};

/* The tasks as of the latest record. What they were earlier is noted in history. */
struct task_table {
	struct hashmap		by_tid;
	struct list_head	exited;
	struct mapped_files	*files;
	/* Advances when records may have been missed. Never 0. */
	unsigned int		epoch;
	/* An exit may have been missed. */
	bool			needs_sweep;
};

void task_table__init(struct task_table *table, struct mapped_files *files);
void task_table__clear(struct task_table *table);

struct task *task_table__find(struct task_table *table, u32 tid);
struct task *task_table__findnew(struct task_table *table, u32 pid, u32 tid);
int task_table__apply(struct task_table *table, const union perf_event *event, u64 time);
void task_table__set_comm(struct task_table *table, struct task *task, const char *comm, u64 time);
void task_table__bind_early(struct task_table *table, const struct process *process,
			    struct span *span, u64 time);
void task_table__mark_stale(struct task_table *table);
void task_table__sweep(struct task_table *table, bool (*alive)(u32 tid), u64 now);
void task_table__expire(struct task_table *table, u64 now);

static inline bool task__exited(const struct task *task)
{
	return !list_empty(&task->exited);
}

#endif /* __PERF_SNAPSHOT_HISTORY_TASKS_H */
