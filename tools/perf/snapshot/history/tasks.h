/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The table of tasks as of the latest record, which follows FORK, COMM, MMAP2 and EXIT in time
 * order. What a task was earlier is in history's notes. Main thread only.
 *
 * When records may have been missed, the table's epoch advances. A task or process with an
 * older epoch is stale, and is looked up in /proc when it is next sampled.
 */
#ifndef __PERF_SNAPSHOT_HISTORY_TASKS_H
#define __PERF_SNAPSHOT_HISTORY_TASKS_H

#include <linux/list.h>
#include <linux/types.h>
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
	/* The pid of the nearest ancestor that was not itself new, and so may outlive it; or 0. */
	u32			ancestor;
	/* When it was forked, and when it started its program; 0 if unknown. */
	u64			born, execed;
	struct address_space	*maps;
	/* Its threads but for the leader, least recently made or sampled first. */
	struct list_head	threads;

	/* For memory-store.c: a count of its FORK and COMM records, and a limit on lookups. */
	unsigned int		nr_task_records;
	u64			counted_since, may_look_up_at;
};

struct task {
	u32			pid, tid;
	struct process		*process;
	struct list_head	sibling;
	/* Empty if unknown. */
	char			comm[TASK_NAME_LEN];
	/* When it got its name, was forked or exited. */
	u64			since;
	unsigned int		epoch;
	/* History has nothing of it, not even its FORK. */
	bool			unmentioned;
	/* Once it has exited: its place in the table's list, and the time of its last record. */
	struct list_head	exited;
	u64			last_seen;
	/* The latest chunk that has an up-to-date note of it. */
	u64			noted_in;
};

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
/* Forgets every task. The table can be used again. */
void task_table__clear(struct task_table *table);

struct task *task_table__find(struct task_table *table, u32 tid);
/* A task that was not known is added as stale. Returns NULL at the memory cap. */
struct task *task_table__findnew(struct task_table *table, u32 pid, u32 tid);
/* Returns 0, or -ENOMEM at the memory cap, which also makes all tasks stale. */
int task_table__apply(struct task_table *table, const union perf_event *event, u64 time);
void task_table__set_comm(struct task_table *table, struct task *task, const char *comm, u64 time);
/* Binds a new span now if the binder is eager. Only a pinned one, which bounds the work. */
void task_table__bind_early(struct task_table *table, const struct process *process,
			    struct span *span, u64 time);
/* Records were missed: any task may since have changed, or gone. */
void task_table__mark_stale(struct task_table *table);
/* Marks the tasks that are no longer @alive as exited. */
void task_table__sweep(struct task_table *table, bool (*alive)(u32 tid), u64 now);
/* Frees the tasks that exited long enough ago. */
void task_table__expire(struct task_table *table, u64 now);

static inline bool task__exited(const struct task *task)
{
	return !list_empty(&task->exited);
}

#endif /* __PERF_SNAPSHOT_HISTORY_TASKS_H */
