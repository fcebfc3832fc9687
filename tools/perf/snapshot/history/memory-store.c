// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/time64.h>
#include "sched/events.h"
#include "snapshot/history/kernel-names.h"
#include "snapshot/history/memory-store.h"
#include "snapshot/history/needed-maps.h"

/* Enough for what one record adds to the tables. */
#define TABLE_ROOM (16UL * 1024)

/* A sample may come after a LOST record, and notes of its thread and the thread's leader. */
#define EXTRA_ROOM (sizeof(struct lost_record) + 2 * sizeof(struct task_note))

/* One process's FORK and COMM records may fill an eighth of a window, at about this size each. */
#define TASK_RECORDS_SHARE	8
#define TASK_RECORD_BYTES	128

/* The least time between lookups in /proc of mappings that a process has had to forget. */
#define RECALL_INTERVAL (5ULL * NSEC_PER_SEC)

void memory_store__init(struct memory_store *store, const struct store_config *config, u64 now)
{
	*store = (struct memory_store){ .budget.cap = config->memory };
	mapped_files__init(&store->files, &store->budget, config->crash, config->binder);
	task_table__init(&store->tasks, &store->files);
	history__init(&store->history, &store->files, config->sample_type, config->window, now);
	store->queue = (struct snapshot_queue){
		.snapshots = LIST_HEAD_INIT(store->queue.snapshots), .history = &store->history,
		.max_length = config->length, .when_full = config->when_full,
		.aftermath = config->aftermath, .deadline = NEVER,
	};
}

void memory_store__exit(struct memory_store *store)
{
	struct snapshot *snap, *next;

	list_for_each_entry_safe(snap, next, &store->queue.snapshots, node)
		snapshot_queue__remove(&store->queue, snap);
	history__exit(&store->history);
	task_table__clear(&store->tasks);
	hashmap__clear(&store->files.current);
	store->budget.tables -= store->charged;
}

void memory_store__age(struct memory_store *store, u64 now)
{
	task_table__expire(&store->tasks, now);
	history__age(&store->history, now);
	budget__recharge(&store->budget, &store->charged, crash_store__top_up(store->files.crash));
	history__prefault(&store->history);
}

/*
 * Frees some memory, or returns false. The last resort is to forget all tasks, if the tables
 * take over half of the cap. Those that are sampled again are then looked up in /proc.
 */
static bool reclaim(struct memory_store *store)
{
	if (store->budget.tables <= store->budget.cap / 2 || !hashmap__size(&store->tasks.by_tid))
		return snapshot_queue__reclaim(&store->queue);
	if (!snapshot_queue__reclaim(&store->queue)) {
		task_table__clear(&store->tasks);
		store->lost.task_updates++;
	}
	return true;
}

static void make_table_room(struct memory_store *store, size_t more)
{
	while (!budget__has_room(&store->budget, TABLE_ROOM + more) && reclaim(store))
		;
}

static struct task *find_task(struct memory_store *store, u32 pid, u32 tid)
{
	struct task *task = task_table__find(&store->tasks, tid);

	return task && task->pid == pid ? task : NULL;
}

/* The bytes that a task needs to get its own copy of a shared address space. */
static size_t copy_size(const struct task *task)
{
	return task ? space__copy_size(task->process->maps) : 0;
}

static bool make_history_room(struct memory_store *store, size_t size)
{
	struct history *history = &store->history;

	while (!history__fits(history, size)) {
		if (history__grow(history) && !reclaim(store))
			return false;
	}
	return true;
}

/* Appends a LOST record for @count, and for whatever has been dropped at the cap since the last. */
static void keep_lost(struct memory_store *store, u64 count, int cpu, u64 time)
{
	struct history *history = &store->history;
	struct lost_record record;

	history->unreported += count;
	if (!make_history_room(store, sizeof(record)))
		return;
	history__append(history, layout__make_lost(&history->layout, &record, history->unreported,
						   cpu, time), time);
	history->unreported = 0;
}

/* Notes the task's name in the newest chunk, and its leader's, unless they are there already. */
static void note_task(struct memory_store *store, struct task *task, u64 time)
{
	struct history *history = &store->history;
	struct task *leader;

	task->last_seen = time;
	if (history__has_note(history, task))
		return;

	if (task->pid != task->tid) {
		list_move_tail(&task->sibling, &task->process->threads);
		leader = task_table__find(&store->tasks, task->pid);
		if (leader && leader->process == task->process && !task__exited(leader) &&
		    !history__has_note(history, leader))
			history__note_task(history, leader);
	}
	history__note_task(history, task);
}

/* Makes room for a record and its notes. If there is none, counts it as lost and returns false. */
static bool make_record_room(struct memory_store *store, size_t size)
{
	/* The first test spares nearly every sample a call. */
	if (history__fits(&store->history, size + EXTRA_ROOM) ||
	    make_history_room(store, size + EXTRA_ROOM))
		return true;
	store->lost.at_cap++;
	store->history.unreported++;
	return false;
}

static void append(struct memory_store *store, const union perf_event *event, u64 time)
{
	if (store->history.unreported)
		keep_lost(store, 0, 0, time);
	history__append(&store->history, event, time);
}

static void keep(struct memory_store *store, const union perf_event *event, u64 time)
{
	if (make_record_room(store, event->header.size))
		append(store, event, time);
}

static bool owns_its_maps(const struct task *task)
{
	return task->process->maps && task->process->maps->owner == task->process;
}

/* A sample hit a mapping that was forgotten. Makes the process stale, so that it is looked up. */
static void recall_forgotten(struct memory_store *store, struct process *process, u64 time)
{
	store->lost.task_updates++;
	if (time < process->may_look_up_at)
		return;
	process->may_look_up_at = time + RECALL_INTERVAL;
	process->epoch = 0;
}

/* Returns the bytes that their notes will take. */
static size_t find_needed_maps(struct needed_maps *needed, const struct history *history,
			       const struct task *task, const union perf_event *event)
{
	needed->nr = 0;
	needed->forgotten = false;
	if (task && history->newest && event->header.type == PERF_RECORD_SAMPLE &&
	    owns_its_maps(task))
		needed_maps__find(needed, history, task->process, event);
	return needed->nr * sizeof(struct map_note);
}

/* A record and the notes that it needs go into one chunk. */
static void keep_with_notes(struct memory_store *store, struct task *task,
			    const union perf_event *event, const struct record_origin *from)
{
	struct history *history = &store->history;
	struct needed_maps needed;
	size_t size;

	size = event->header.size + find_needed_maps(&needed, history, task, event);
	while (!history__fits(history, size + EXTRA_ROOM)) {
		if (!make_record_room(store, size))
			return;
		/* A new chunk has no notes yet, and making room may have freed the task. */
		task = find_task(store, from->pid, from->tid);
		size = event->header.size + find_needed_maps(&needed, history, task, event);
	}
	if (task) {
		note_task(store, task, from->time);
		needed_maps__note(&needed, history, task->process, from->time);
		if (needed.forgotten)
			recall_forgotten(store, task->process, from->time);
	}
	append(store, event, from->time);
}

/*
 * A sample of --switch-in carries the ids of the task that ran before the target. That task is
 * another application's, so neither its name nor its maps may be kept.
 */
static bool is_switch_in(const union perf_event *event, const struct record_origin *from)
{
	/* This is perf_sample__is_switch_in() without parsing. The ip is right before the ids. */
	const u64 *ip = (const u64 *)from - 1;

	return event->header.type == PERF_RECORD_SAMPLE &&
	       event->header.misc == PERF_RECORD_MISC_KERNEL && *ip == SWITCH_IN_IP;
}

static bool is_certain(const struct memory_store *store, const struct task *task)
{
	return task && task->epoch == store->tasks.epoch &&
	       task->process->epoch == store->tasks.epoch;
}

/* Returns the sample's task, up to date and with an address space of its own if possible. */
static struct task *sampled_task(struct memory_store *store, const struct record_origin *from)
{
	struct task *task = find_task(store, from->pid, from->tid);

	if (is_certain(store, task) && (owns_its_maps(task) || !task->process->maps))
		return task;

	make_table_room(store, copy_size(task ?: find_task(store, from->pid, from->pid)));
	if (store->look_up && !is_certain(store, find_task(store, from->pid, from->tid)))
		store->look_up(store, from->pid, from->tid, from->time);

	/* A thread that the table had no room for still has its process's maps. */
	task = find_task(store, from->pid, from->tid);
	if (!task && find_task(store, from->pid, from->pid)) {
		task = task_table__findnew(&store->tasks, from->pid, from->tid);
		store->tasks.needs_sweep = true;
	}
	if (task && task->process->maps && !owns_its_maps(task) &&
	    space__make_owner(&task->process->maps, &store->files, task->process, from->time))
		store->lost.task_updates++;
	return task;
}

static void keep_sample(struct memory_store *store, const union perf_event *event,
			const struct record_origin *from)
{
	/* Idle has id 0, and a task at its very end has -1. */
	bool with_task = (s32)from->pid > 0 && (s32)from->tid > 0 && !is_switch_in(event, from);
	struct task *task = with_task ? sampled_task(store, from) : NULL;

	if (task)
		keep_with_notes(store, task, event, from);
	else
		keep(store, event, from->time);
}

void memory_store__describe(struct memory_store *store, const union perf_event *event, u64 time)
{
	bool is_map = event->header.type == PERF_RECORD_MMAP2;
	int err;

	make_table_room(store, is_map ? copy_size(find_task(store, event->mmap2.pid,
							    event->mmap2.pid)) : 0);
	if (event->header.type == PERF_RECORD_KSYMBOL || event->header.type == PERF_RECORD_CGROUP)
		err = kernel_names__apply(&store->history.names, &store->files, event);
	else
		err = task_table__apply(&store->tasks, event, time);
	if (err)
		store->lost.task_updates++;
}

void memory_store__lost_so_far(struct memory_store *store, u64 total, int cpu, u64 time)
{
	u64 count = total - store->lost.in_rings;

	if (total <= store->lost.in_rings)
		return;
	store->lost.in_rings = total;
	store->announced += count;
	task_table__mark_stale(&store->tasks);
	keep_lost(store, count, cpu, time);
}

static void ring_overflowed(struct memory_store *store, const union perf_event *event,
			    const struct record_origin *from)
{
	u64 known = min_t(u64, store->announced, event->lost.lost);

	store->announced -= known;
	if (known == event->lost.lost)
		return;
	store->lost.in_rings += event->lost.lost - known;
	task_table__mark_stale(&store->tasks);
	keep_lost(store, event->lost.lost - known,
		  layout__cpu(&store->history.layout, event), from->time);
}

/* Counts a record against the process's share of the window. False if that is used up. */
static bool has_share(struct memory_store *store, struct process *process, u64 time)
{
	u64 share = budget__window(&store->budget) / TASK_RECORDS_SHARE;

	if (time - process->counted_since > store->history.window) {
		process->counted_since = time;
		process->nr_task_records = 0;
	}
	if (process->nr_task_records >= share / TASK_RECORD_BYTES)
		return false;
	process->nr_task_records++;
	return true;
}

static bool is_worth_keeping(struct memory_store *store, struct task *writer, u32 type, u64 time)
{
	/* Thread ids are used again, so a file that has a task's start must also have its end. */
	if (type == PERF_RECORD_EXIT)
		return !writer->unmentioned;
	if (type == PERF_RECORD_COMM && writer->unmentioned)
		return false;
	return has_share(store, writer->process, time);
}

/* The task that caused a FORK, COMM or EXIT record, or NULL if it is unknown. */
static struct task *writer_of(struct memory_store *store, const union perf_event *event)
{
	if (event->header.type == PERF_RECORD_COMM)
		return find_task(store, event->comm.pid, event->comm.tid);
	if (event->header.type == PERF_RECORD_FORK)
		return find_task(store, event->fork.ppid, event->fork.ptid);
	return find_task(store, event->fork.pid, event->fork.tid);
}

/*
 * A storm of FORK, COMM and EXIT records must not push all samples out of the window.
 * The tasks that are sampled do without them, as they have their notes.
 */
static void follow_task(struct memory_store *store, const union perf_event *event,
			const struct record_origin *from)
{
	struct task *writer = writer_of(store, event), *child;
	u32 type = event->header.type;
	bool kept = !writer || is_worth_keeping(store, writer, type, from->time);

	if (kept && writer)
		writer->unmentioned = false;
	if (kept)
		keep(store, event, from->time);
	else
		store->lost.task_updates++;
	memory_store__describe(store, event, from->time);

	child = !kept && type == PERF_RECORD_FORK ?
		find_task(store, event->fork.pid, event->fork.tid) : NULL;
	if (child)
		child->unmentioned = true;
}

void memory_store__add(void *ctx, const union perf_event *event)
{
	struct memory_store *store = ctx;
	const struct record_origin *from = layout__origin(&store->history.layout, event);

	switch (event->header.type) {
	case PERF_RECORD_SAMPLE:
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		keep_sample(store, event, from);
		return;
	case PERF_RECORD_MMAP2:
		/* History needs no MMAP2 records: a dump makes them from the notes. */
		memory_store__describe(store, event, from->time);
		return;
	case PERF_RECORD_FORK:
	case PERF_RECORD_COMM:
	case PERF_RECORD_EXIT:
		follow_task(store, event, from);
		return;
	case PERF_RECORD_KSYMBOL:
	case PERF_RECORD_CGROUP:
		keep(store, event, from->time);
		memory_store__describe(store, event, from->time);
		return;
	case PERF_RECORD_LOST:
		ring_overflowed(store, event, from);
		return;
	case PERF_RECORD_LOST_SAMPLES:
		store->lost.in_hardware += event->lost_samples.lost;
		break;
	case PERF_RECORD_THROTTLE:
		store->lost.throttles++;
		break;
	default:
		break;
	}
	keep(store, event, from->time);
}
