// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include "snapshot/budget.h"
#include "snapshot/feed.h"
#include "snapshot/files.h"
#include "snapshot/ksyms.h"
#include "snapshot/queue.h"
#include "util/event.h"
#include "util/sample.h"
#include "util/synthetic-events.h"

/* Enough for what one record adds to the tables. */
#define TABLE_ROOM (16UL * 1024)

/* A sample may need a note of its thread and one of the thread's leader. */
#define NOTE_ROOM (2 * sizeof(struct task_note))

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

static bool keep_lost(struct feed *feed, u64 count, int cpu, u64 time)
{
	struct history *history = feed->queue->history;
	struct perf_sample sample = { .pid = -1, .tid = -1, .cpu = cpu, .time = time };
	struct {
		struct perf_record_lost	lost;
		__u64			id[MAX_ID_HDR_ENTRIES];
	} record = { .lost = { .header.type = PERF_RECORD_LOST, .lost = count } };

	record.lost.header.size = sizeof(record.lost) + history->layout.id_size;
	perf_event__synthesize_id_sample(record.id, history->layout.sample_type, &sample);
	if (!make_history_room(feed, record.lost.header.size))
		return false;
	history__append(history, (const void *)&record, time);
	return true;
}

/* Puts into history, if there is room by now, that records were dropped at the cap. */
void feed__settle(struct feed *feed, u64 time)
{
	if (feed->unreported && keep_lost(feed, feed->unreported, 0, time))
		feed->unreported = 0;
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
	feed__settle(feed, from->time);
	if (feed->unreported || !make_history_room(feed, event->header.size + NOTE_ROOM)) {
		feed->lost.at_cap++;
		feed->unreported++;
		return;
	}
	if (with_task)
		note_task(feed, from);
	history__append(feed->queue->history, event, from->time);
}

static void keep_sample(struct feed *feed, const union perf_event *event,
			const struct record_origin *from)
{
	/* Idle has id 0, and a task at its very end has -1. */
	bool with_task = (s32)from->pid > 0 && (s32)from->tid > 0;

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

/* Learns from a record that says what a task, or a kernel address, is. */
int feed__describe(struct feed *feed, const union perf_event *event, u64 time)
{
	int err;

	make_table_room(feed);
	if (event->header.type == PERF_RECORD_KSYMBOL)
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
	if (!keep_lost(feed, count, cpu, time))
		feed->unreported += count;
}

static void ring_overflowed(struct feed *feed, const union perf_event *event,
			    const struct record_origin *from)
{
	u64 known = min_t(u64, feed->announced, event->lost.lost);

	feed->announced -= known;
	feed->lost.in_rings += event->lost.lost - known;
	if (known < event->lost.lost)
		task_table__doubt(feed->tasks);

	if (!known)
		keep(feed, event, from, false);
	else if (known < event->lost.lost &&
		 !keep_lost(feed, event->lost.lost - known, 0, from->time))
		feed->unreported += event->lost.lost - known;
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
