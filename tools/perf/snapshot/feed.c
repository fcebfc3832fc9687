// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include "snapshot/budget.h"
#include "snapshot/feed.h"
#include "snapshot/files.h"
#include "snapshot/ksyms.h"
#include "snapshot/queue.h"

/* Enough for what one record adds to the tables. */
#define TABLE_ROOM (16UL * 1024)

/* A sample may come after a LOST record, and notes of its thread and the thread's leader. */
#define EXTRA_ROOM (sizeof(struct lost_record) + 2 * sizeof(struct task_note))

/*
 * As a last resort, forget the tasks: those that are sampled again are looked
 * up again. It is only worth it if they are much of the problem.
 */
static bool reclaim(struct feed *feed)
{
	const struct budget *budget = feed->tasks->files->budget;

	if (budget->tables <= budget->cap / 2 || !hashmap__size(&feed->tasks->by_tid))
		return queue__reclaim(feed->queue);
	if (!queue__reclaim(feed->queue)) {
		task_table__clear(feed->tasks);
		feed->lost.task_updates++;
	}
	return true;
}

static void make_table_room(struct feed *feed)
{
	while (!budget__has_room(feed->tasks->files->budget, TABLE_ROOM) && reclaim(feed))
		;
}

static bool make_history_room(struct feed *feed, size_t size)
{
	struct history *history = feed->queue->history;

	while (!history__fits(history, size)) {
		if (history__grow(history) && !reclaim(feed))
			return false;
	}
	return true;
}

/* Also reports what was dropped at the cap, if there is room by now. */
static void keep_lost(struct feed *feed, u64 count, int cpu, u64 time)
{
	struct history *history = feed->queue->history;
	struct lost_record record;

	history->unreported += count;
	if (!make_history_room(feed, sizeof(record)))
		return;
	history__append(history, layout__make_lost(&history->layout, &record, history->unreported,
						   cpu, time), time);
	history->unreported = 0;
}

static void note_task(struct feed *feed, const struct record_origin *from)
{
	struct history *history = feed->queue->history;
	struct task *task = task_table__find(feed->tasks, from->tid), *leader;

	if (!task || task->pid != from->pid)
		return;
	task->last_seen = from->time;
	if (history__knows(history, task))
		return;

	leader = task->pid != task->tid ? task_table__find(feed->tasks, task->pid) : NULL;
	if (leader && leader->process == task->process && !task__exited(leader) &&
	    !history__knows(history, leader))
		history__note(history, leader);
	history__note(history, task);
}

static void keep(struct feed *feed, const union perf_event *event,
		 const struct record_origin *from, bool with_task)
{
	struct history *history = feed->queue->history;

	if (!make_history_room(feed, event->header.size + EXTRA_ROOM)) {
		feed->lost.at_cap++;
		history->unreported++;
		return;
	}
	if (history->unreported)
		keep_lost(feed, 0, 0, from->time);
	if (with_task)
		note_task(feed, from);
	history__append(history, event, from->time);
}

/* It has another application's ids, and no address. Nothing more of that one may be kept. */
static bool is_switch_in(const union perf_event *event, const struct record_origin *from)
{
	/* perf record's samples all have one, right before their ids. */
	const u64 *ip = (const u64 *)from - 1;

	return event->header.type == PERF_RECORD_SAMPLE &&
	       event->header.misc == PERF_RECORD_MISC_KERNEL && !*ip;
}

static void keep_sample(struct feed *feed, const union perf_event *event,
			const struct record_origin *from)
{
	/* Idle has id 0, and a task at its very end has -1. */
	bool with_task = (s32)from->pid > 0 && (s32)from->tid > 0 && !is_switch_in(event, from);

	if (with_task && feed->look_up) {
		struct task *task = task_table__find(feed->tasks, from->tid);

		if (!task || task->pid != from->pid || task->epoch != feed->tasks->epoch ||
		    task->process->epoch != feed->tasks->epoch) {
			make_table_room(feed);
			feed->look_up(feed, from->pid, from->tid, from->time);
		}
	}
	keep(feed, event, from, with_task);
}

/* Learns from a record that says what a task, a kernel address or a cgroup is. */
int feed__describe(struct feed *feed, const union perf_event *event, u64 time)
{
	int err;

	make_table_room(feed);
	if (event->header.type == PERF_RECORD_KSYMBOL || event->header.type == PERF_RECORD_CGROUP)
		err = ksyms__apply(&feed->queue->history->ksyms, feed->tasks->files->budget, event);
	else
		err = task_table__apply(feed->tasks, event, time);
	if (err)
		feed->lost.task_updates++;
	return err;
}

/*
 * The kernel writes LOST only with the next record that fits, which is too late
 * for a take that follows a stall. So its counters are read, and this gets their sum.
 */
void feed__lost_so_far(struct feed *feed, u64 total, int cpu, u64 time)
{
	u64 count = total - feed->lost.in_rings;

	if (total <= feed->lost.in_rings)
		return;
	feed->lost.in_rings = total;
	feed->announced += count;
	task_table__doubt(feed->tasks);
	keep_lost(feed, count, cpu, time);
}

static void ring_overflowed(struct feed *feed, const union perf_event *event,
			    const struct record_origin *from)
{
	u64 known = min_t(u64, feed->announced, event->lost.lost);

	feed->announced -= known;
	if (known == event->lost.lost)
		return;
	feed->lost.in_rings += event->lost.lost - known;
	task_table__doubt(feed->tasks);
	keep_lost(feed, event->lost.lost - known, layout__cpu(&feed->queue->history->layout, event),
		  from->time);
}

void feed__record(void *ctx, const union perf_event *event)
{
	struct feed *feed = ctx;
	const struct record_origin *from = layout__origin(&feed->queue->history->layout, event);

	switch (event->header.type) {
	case PERF_RECORD_SAMPLE:
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		keep_sample(feed, event, from);
		return;
	case PERF_RECORD_MMAP2:
		/* Files get their maps from the notes. */
		feed__describe(feed, event, from->time);
		return;
	case PERF_RECORD_FORK:
	case PERF_RECORD_COMM:
	case PERF_RECORD_EXIT:
	case PERF_RECORD_KSYMBOL:
	case PERF_RECORD_CGROUP:
		keep(feed, event, from, false);
		feed__describe(feed, event, from->time);
		return;
	case PERF_RECORD_LOST:
		ring_overflowed(feed, event, from);
		return;
	case PERF_RECORD_LOST_SAMPLES:
		feed->lost.in_hardware += event->lost_samples.lost;
		break;
	case PERF_RECORD_THROTTLE:
		feed->lost.throttles++;
		break;
	default:
		break;
	}
	keep(feed, event, from, false);
}
