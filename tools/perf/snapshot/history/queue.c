// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/time64.h>
#include <stdlib.h>
#include <string.h>
#include "snapshot/history/budget.h"
#include "snapshot/history/files.h"
#include "snapshot/history/queue.h"

/* How far a queue may exceed its length while its oldest snapshots wait to be written. */
#define QUEUE_BACKLOG 1024

/* A dump starts this long before memory would run out, since it runs at low priority. */
#define DUMP_LEAD (3ULL * NSEC_PER_SEC)

#define QUEUE_IS_FULL	"the queue is full"
#define MEMORY_IS_FULL	"the queued snapshots fill --snapshot-memory"

const char *const queue_full_names[QUEUE_FULL__MAX] = {
	[QUEUE_FULL__DUMP]		= "dump",
	[QUEUE_FULL__DROP_OLDEST]	= "drop-oldest",
	[QUEUE_FULL__REFUSE]		= "refuse",
};

void snapshot__store(struct snapshot *snap, struct history *history)
{
	const struct view *view = &snap->view;
	struct stored_snapshot stored = {
		.view = {
			.first = view->first ? view->first->seq : 0,
			.last = view->last ? view->last->seq : 0, .last_used = view->last_used,
			.start = view->start, .end = view->end, .lost_at_end = view->lost_at_end,
		},
		.time = snap->time, .wall_time = snap->wall_time, .by_group = snap->take.by_group,
	};
	char strings[TRIGGER_MAX + sizeof(snap->take) + sizeof(snap->gap)], *end = strings;

	if (!history->files->crash->is_open)
		return;
	end = stpcpy(end, snap->take.trigger) + 1;
	end = stpcpy(end, snap->take.cause) + 1;
	end = stpcpy(end, snap->take.label) + 1;
	end = stpcpy(end, snap->gap) + 1;
	history->as_stored.last_id = max(history->as_stored.last_id, snap->id);
	crash_store__put(history->files->crash, &snap->stored, &(struct new_entry){
		ENTRY__SNAPSHOT, snap->id, ENTRY_FIXED(&stored),
		.rest = strings, .rest_size = end - strings,
	});
}

/* It has to unpack up to a chunk, which is too much for each snapshot of each listing. */
struct record_counts snapshot__counts(struct snapshot *snap, const struct history *history)
{
	if (!snap->is_counted)
		snap->counts = view__counts(&snap->view, &history->layout);
	snap->is_counted = !snap->view.open;
	return snap->counts;
}

void snapshot_queue__remove(struct snapshot_queue *queue, struct snapshot *snap)
{
	/* Its id must stay known, or a recovery would give it to the window. */
	history__store_again(queue->history);
	crash_store__remove(queue->history->files->crash, &snap->stored);
	history__release(queue->history, &snap->view);
	list_del(&snap->node);
	queue->length--;
	queue->nr_by_group -= snap->take.by_group;
	free(snap);
}

struct snapshot *snapshot_queue__find(struct snapshot_queue *queue, u64 id)
{
	struct snapshot *snap;

	snapshot_queue__for_each(queue, snap) {
		if (snap->id == id)
			return snap;
	}
	return NULL;
}

/* The oldest snapshot that may be pushed out. One whose dump was asked for must stay. */
static struct snapshot *oldest_idle(struct snapshot_queue *queue, bool by_group)
{
	struct snapshot *snap;

	snapshot_queue__for_each(queue, snap) {
		if (!snap->wanted && !snap->writing && snap->take.by_group == by_group)
			return snap;
	}
	return NULL;
}

/* The group has places of its own, but shares the memory. So its snapshots give way first. */
static struct snapshot *first_to_go(struct snapshot_queue *queue)
{
	return oldest_idle(queue, true) ?: oldest_idle(queue, false);
}

static unsigned int own_length(const struct snapshot_queue *queue)
{
	return queue->length - queue->nr_by_group;
}

static void push_out(struct snapshot_queue *queue, struct snapshot *snap)
{
	snapshot_queue__remove(queue, snap);
	queue->nr_pushed_out++;
}

/* Whether @more bytes could still be recorded, if all in memory now were held for good. */
static bool has_room_beside_all(const struct snapshot_queue *queue, u64 more)
{
	const struct history *history = queue->history;
	const struct budget *budget = history->files->budget;
	u64 held = history->nr_expired * CHUNK_SIZE + history__window_bytes(history);

	return budget->tables + held + more + WINDOW_SLACK <= budget->cap;
}

/* Whether there is room for the aftermath, and for @nr whole windows after it. */
static bool has_room_for_windows(const struct snapshot_queue *queue, unsigned int nr)
{
	return has_room_beside_all(queue, nr * history__window_bytes(queue->history) +
					  history__bytes_in(queue->history, queue->aftermath));
}

static bool has_memory_for_take(struct snapshot_queue *queue)
{
	struct snapshot *snap;

	/* The policy "refuse" promises that the next window stays whole too. */
	if (queue->when_full == QUEUE_FULL__REFUSE) {
		while (!has_room_for_windows(queue, 1) && (snap = oldest_idle(queue, true)))
			push_out(queue, snap);
		return !queue->length || has_room_for_windows(queue, 1);
	}
	if (has_room_beside_all(queue, 0))
		return true;

	/* Memory is about to come free, unless the disk fails. */
	snapshot_queue__for_each(queue, snap) {
		if (snap->failed)
			return false;
	}
	return true;
}

/* Pushes snapshots out, if the policy says so. Returns why the take is refused, or NULL. */
static const char *make_room(struct snapshot_queue *queue)
{
	unsigned int limit = queue->max_length;
	struct snapshot *snap;

	if (queue->when_full != QUEUE_FULL__REFUSE)
		limit += QUEUE_BACKLOG;

	if (queue->when_full == QUEUE_FULL__DROP_OLDEST) {
		unsigned int idle = 0;

		snapshot_queue__for_each(queue, snap)
			idle += !snap->wanted && !snap->writing && !snap->take.by_group;
		while (idle-- >= queue->max_length)
			push_out(queue, oldest_idle(queue, false));
		while (!has_room_beside_all(queue, 0) && (snap = first_to_go(queue)))
			push_out(queue, snap);
	}

	if (own_length(queue) >= limit)
		return QUEUE_IS_FULL;
	if (queue->length && !has_memory_for_take(queue))
		return MEMORY_IS_FULL;
	return NULL;
}

struct snapshot *snapshot_queue__add(struct snapshot_queue *queue, u64 now)
{
	struct snapshot *snap = calloc(1, sizeof(*snap));

	if (!snap)
		return NULL;
	history__hold(queue->history, &snap->view, now);
	snap->time = now;
	snap->id = ++queue->nr_taken;
	list_add_tail(&snap->node, &queue->snapshots);
	queue->length++;
	return snap;
}

/* Whatever the policy, the group's take pushes nothing out, and leaves room for a later take. */
static const char *check_room_for_group(const struct snapshot_queue *queue)
{
	if (queue->nr_by_group >= queue->max_length)
		return QUEUE_IS_FULL;
	return queue->length && !has_room_for_windows(queue, 2) ? MEMORY_IS_FULL : NULL;
}

struct snapshot *snapshot_queue__take(struct snapshot_queue *queue, u64 now, bool by_group,
				      const char **refusal)
{
	struct snapshot *snap;

	*refusal = by_group ? check_room_for_group(queue) : make_room(queue);
	snap = *refusal ? NULL : snapshot_queue__add(queue, now);
	if (!snap) {
		*refusal = *refusal ?: "out of memory";
		queue->nr_refused++;
		return NULL;
	}
	snap->take.by_group = by_group;
	queue->nr_by_group += by_group;
	if (queue->aftermath) {
		snap->view.open = true;
		queue->deadline = min(queue->deadline, now + queue->aftermath);
	}
	return snap;
}

void snapshot_queue__follow(struct snapshot_queue *queue, u64 now)
{
	struct snapshot *snap;

	if (queue->deadline == NEVER)
		return;
	queue->deadline = NEVER;
	snapshot_queue__for_each(queue, snap) {
		u64 end = snap->time + queue->aftermath;

		if (!snap->view.open)
			continue;
		history__extend(queue->history, &snap->view, now);
		snapshot__store(snap, queue->history);
		snap->view.open = now < end;
		if (snap->view.open)
			queue->deadline = min(queue->deadline, end);
	}
}

static void cut_short(struct snapshot_queue *queue, struct snapshot *snap)
{
	queue->nr_cut_short += snap->view.open;
	snap->view.open = false;
}

void snapshot_queue__end_aftermaths(struct snapshot_queue *queue)
{
	struct snapshot *snap;

	snapshot_queue__for_each(queue, snap)
		cut_short(queue, snap);
}

/* Whether the window, as it moves away from the snapshots, will soon reach the cap. */
static bool memory_runs_out(const struct snapshot_queue *queue)
{
	const struct history *history = queue->history;
	const struct budget *budget = history->files->budget;
	u64 shared = history__shared_bytes(history);

	if (!history->nr_expired && !shared)
		return false;
	/* Keep a margin, since the rate may rise at any time. */
	if (history->nr_expired && !budget__has_room(budget, budget->cap / 32 + CHUNK_SIZE))
		return true;
	return !has_room_beside_all(queue, shared) &&
	       !has_room_beside_all(queue, history__bytes_in(history, DUMP_LEAD));
}

bool snapshot_queue__is_pressed(const struct snapshot_queue *queue)
{
	return own_length(queue) > queue->max_length || memory_runs_out(queue);
}

struct snapshot *snapshot_queue__overflow(struct snapshot_queue *queue)
{
	struct snapshot *snap;

	if (queue->when_full != QUEUE_FULL__DUMP)
		return NULL;
	if (memory_runs_out(queue)) {
		snap = first_to_go(queue);
		/* Its aftermath goes on for as long as there is room for it. */
		if (snap && !has_room_beside_all(queue, queue->history->files->budget->cap / 16))
			cut_short(queue, snap);
	} else {
		snap = own_length(queue) > queue->max_length ? oldest_idle(queue, false) : NULL;
	}
	return snap && !snap->view.open ? snap : NULL;
}

bool snapshot_queue__reclaim(struct snapshot_queue *queue)
{
	struct snapshot *snap = first_to_go(queue);

	if (queue->when_full == QUEUE_FULL__DROP_OLDEST && snap && queue->history->nr_expired) {
		push_out(queue, snap);
		return true;
	}
	return history__cut(queue->history);
}
