// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/time64.h>
#include <perf/event.h>
#include <string.h>
#include <sys/mman.h>
#include "common/hash.h"
#include "snapshot/history/budget.h"
#include "snapshot/history/files.h"
#include "snapshot/history/mappings.h"
#include "snapshot/history/tasks.h"

/* A task is still sampled after its EXIT record, while the kernel takes it apart. */
#define LINGER_NS (NSEC_PER_SEC / 4)

/* A process younger than this is not expected to outlive its children. */
#define NEW_PROCESS_NS NSEC_PER_SEC

/*
 * One process's threads may take 1/16 of the cap. The rest are dropped, and looked up if
 * sampled.
 */
#define THREADS_SHARE 16

void task_table__init(struct task_table *table, struct mapped_files *files)
{
	*table = (struct task_table){ .files = files, .epoch = 1 };
	idmap__init(&table->by_tid);
	INIT_LIST_HEAD(&table->exited);
}

static void process__put(struct process *process, struct mapped_files *files)
{
	if (--process->refs)
		return;
	space__put(process->maps, files, process);
	budget__free(files->budget, process, sizeof(*process));
}

static void remove_task(struct task_table *table, struct task *task)
{
	hashmap__delete(&table->by_tid, task->tid, NULL, NULL);
	list_del(&task->exited);
	list_del(&task->sibling);
	process__put(task->process, table->files);
	budget__free(table->files->budget, task, sizeof(*task));
}

void task_table__clear(struct task_table *table)
{
	struct hashmap_entry *entry, *next;
	size_t bucket;

	hashmap__for_each_entry_safe((&table->by_tid), entry, next, bucket)
		remove_task(table, entry->pvalue);
	hashmap__clear(&table->by_tid);
}

struct task *task_table__find(struct task_table *table, u32 tid)
{
	return idmap__find(&table->by_tid, tid);
}

static void make_room_for_thread(struct task_table *table, struct process *process)
{
	u64 used = process->refs * (u64)(sizeof(struct task) + BUDGET_OVERHEAD);

	if (used > table->files->budget->cap / THREADS_SHARE && !list_empty(&process->threads))
		remove_task(table, list_first_entry(&process->threads, struct task, sibling));
}

/* Replaces any task that has this tid. If @process is NULL, the task gets a new one. */
static struct task *add_task(struct task_table *table, u32 pid, u32 tid, struct process *process)
{
	struct budget *budget = table->files->budget;
	struct task *task, *old;

	if (!process) {
		process = budget__zalloc(budget, sizeof(*process));
		if (!process)
			return NULL;
		process->pid = pid;
		INIT_LIST_HEAD(&process->threads);
	}
	process->refs++;

	old = task_table__find(table, tid);
	if (old)
		remove_task(table, old);
	make_room_for_thread(table, process);

	task = budget__zalloc(budget, sizeof(*task));
	if (!task || hashmap__add(&table->by_tid, tid, task)) {
		if (task)
			budget__free(budget, task, sizeof(*task));
		process__put(process, table->files);
		return NULL;
	}
	task->pid = pid;
	task->tid = tid;
	task->process = process;
	INIT_LIST_HEAD(&task->exited);
	INIT_LIST_HEAD(&task->sibling);
	if (tid != pid)
		list_add_tail(&task->sibling, &process->threads);
	return task;
}

struct task *task_table__findnew(struct task_table *table, u32 pid, u32 tid)
{
	struct task *task = task_table__find(table, tid), *leader;

	if (task && task->pid == pid)
		return task;

	leader = task_table__find(table, pid);
	if (!leader || leader->pid != pid)
		leader = add_task(table, pid, pid, NULL);
	if (!leader || pid == tid)
		return leader;
	return add_task(table, pid, tid, leader->process);
}

static void task__changed(struct task *task, u64 time)
{
	task->since = time;
	task->noted_in = 0;
}

static void process__inherit(struct process *child, const struct process *parent, u64 time)
{
	child->maps = space__get(parent->maps);
	child->epoch = parent->epoch;
	child->born = time;
	child->ancestor = time - parent->born < NEW_PROCESS_NS ? parent->ancestor : parent->pid;
}

static int add_child(struct task_table *table, struct task *parent,
		     const struct perf_record_fork *fork, u64 time)
{
	bool is_thread = fork->pid != fork->tid;
	/* The child may push its parent out of the table. */
	struct task from = *parent, *task;

	task = add_task(table, fork->pid, fork->tid, is_thread ? from.process : NULL);
	if (!task)
		return -ENOMEM;
	task__changed(task, time);
	memcpy(task->comm, from.comm, sizeof(task->comm));
	task->epoch = from.epoch;
	if (!is_thread)
		process__inherit(task->process, from.process, time);
	return 0;
}

static int apply_fork(struct task_table *table, const struct perf_record_fork *fork, u64 time)
{
	bool is_thread = fork->pid != fork->tid;
	struct task *parent, *task;

	/* perf synthesized this from /proc at start-up. The name and the maps follow. */
	if (fork->header.misc & PERF_RECORD_MISC_FORK_EXEC) {
		task = task_table__findnew(table, fork->pid, fork->tid);
		if (!task)
			return -ENOMEM;
		/* The scan reads the leader's maps, which are empty if it has exited. */
		task->process->epoch = is_thread && !task->process->maps ? 0 : table->epoch;
		return 0;
	}

	parent = task_table__find(table, fork->ptid);
	if (parent && parent->pid == fork->ppid && parent->tid != fork->tid)
		return add_child(table, parent, fork, time);

	task = is_thread ? task_table__findnew(table, fork->pid, fork->tid) :
			   add_task(table, fork->pid, fork->tid, NULL);
	if (!task)
		return -ENOMEM;
	task__changed(task, time);
	return 0;
}

void task_table__set_comm(struct task_table *table, struct task *task, const char *comm, u64 time)
{
	memset(task->comm, 0, sizeof(task->comm));
	memcpy(task->comm, comm, strnlen(comm, sizeof(task->comm) - 1));
	task->epoch = table->epoch;
	task__changed(task, time);
}

static struct task *apply_exec(struct task_table *table, u32 pid, u32 tid, u64 time)
{
	struct task *task = task_table__find(table, tid);
	struct process before = task ? *task->process : (struct process){};
	bool unmentioned = task && task->unmentioned;

	/* A thread that execs takes the leader's id, and its own gets no EXIT. */
	table->needs_sweep |= before.refs > 1;

	task = add_task(table, pid, tid, NULL);
	if (!task)
		return NULL;
	task->unmentioned = unmentioned;
	task->process->epoch = table->epoch;
	task->process->ancestor = before.ancestor;
	task->process->born = before.born;
	task->process->execed = time;
	return task;
}

static int apply_comm(struct task_table *table, const struct perf_record_comm *comm, u64 time)
{
	struct task *task = comm->header.misc & PERF_RECORD_MISC_COMM_EXEC ?
			    apply_exec(table, comm->pid, comm->tid, time) :
			    task_table__findnew(table, comm->pid, comm->tid);

	if (!task)
		return -ENOMEM;
	task_table__set_comm(table, task, comm->comm, time);
	return 0;
}

void task_table__bind_early(struct task_table *table, const struct process *process,
			    struct span *span, u64 time)
{
	struct binary_binder *binder = table->files->binder;

	if (binder->eager && span->map.file->is_binary && span->map.prot & PROT_EXEC &&
	    list_empty(&span->lru))
		binder->bind(binder, &span->map, process, time);
}

static int apply_mmap(struct task_table *table, const struct perf_record_mmap2 *map, u64 time)
{
	struct task *task = task_table__findnew(table, map->pid, map->tid);
	struct span *span;

	span = task ? space__add(&task->process->maps, table->files, task->process, map, time) :
		      NULL;
	if (!span)
		return -ENOMEM;
	task_table__bind_early(table, task->process, span, time);
	return 0;
}

static void mark_exited(struct task_table *table, struct task *task, u64 time)
{
	task__changed(task, time);
	task->last_seen = time;
	list_move_tail(&task->exited, &table->exited);
}

int task_table__apply(struct task_table *table, const union perf_event *event, u64 time)
{
	struct task *task;
	int err = 0;

	switch (event->header.type) {
	case PERF_RECORD_FORK:
		err = apply_fork(table, &event->fork, time);
		break;
	case PERF_RECORD_COMM:
		err = apply_comm(table, &event->comm, time);
		break;
	case PERF_RECORD_MMAP2:
		err = apply_mmap(table, &event->mmap2, time);
		break;
	case PERF_RECORD_EXIT:
		task = task_table__find(table, event->fork.tid);
		if (task)
			mark_exited(table, task, time);
		break;
	default:
		break;
	}
	if (err)
		task_table__mark_stale(table);
	return err;
}

void task_table__mark_stale(struct task_table *table)
{
	table->epoch = table->epoch + 1 ?: 1;
	table->needs_sweep = true;
}

void task_table__sweep(struct task_table *table, bool (*alive)(u32 tid), u64 now)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry((&table->by_tid), entry, bucket) {
		struct task *task = entry->pvalue;

		if (!task__exited(task) && !alive(task->tid))
			mark_exited(table, task, now);
	}
	table->needs_sweep = false;
}

void task_table__expire(struct task_table *table, u64 now)
{
	struct task *task, *next;

	list_for_each_entry_safe(task, next, &table->exited, exited) {
		if (task->last_seen + LINGER_NS < now)
			remove_task(table, task);
	}
}
