// SPDX-License-Identifier: GPL-2.0
/* The snapshots in memory, and what gives way when there is no room. */
#include <stdlib.h>
#include "snapshot/budget.h"
#include "snapshot/files.h"
#include "snapshot/queue.h"

/* How many more than its length a queue takes while its oldest wait for the disk. */
#define QUEUE_BACKLOG 1024

const char *const queue_full_names[QUEUE_FULL__MAX] = {
	[QUEUE_FULL__DUMP]		= "dump",
	[QUEUE_FULL__DROP_OLDEST]	= "drop-oldest",
	[QUEUE_FULL__REFUSE]		= "refuse",
};

void queue__init(struct snapshot_queue *queue, struct history *history, unsigned int max_length,
		 enum queue_full when_full)
{
	*queue = (struct snapshot_queue){
		.history = history, .max_length = max_length, .when_full = when_full,
	};
	INIT_LIST_HEAD(&queue->snapshots);
}

void queue__remove(struct snapshot_queue *queue, struct snapshot *snap)
{
	history__release(queue->history, &snap->view);
	list_del(&snap->node);
	queue->length--;
	free(snap);
}

struct snapshot *queue__find(struct snapshot_queue *queue, u64 id)
{
	struct snapshot *snap;

	queue__for_each(queue, snap) {
		if (snap->id == id)
			return snap;
	}
	return NULL;
}

/* One that has been asked for is owed to its caller, and stays. */
static struct snapshot *oldest_idle(struct snapshot_queue *queue)
{
	struct snapshot *snap;

	queue__for_each(queue, snap) {
		if (!snap->wanted && !snap->writing)
			return snap;
	}
	return NULL;
}

static void push_out(struct snapshot_queue *queue, struct snapshot *snap)
{
	queue__remove(queue, snap);
	queue->nr_pushed_out++;
}

/* Whether recording could go on if all that is in memory now were held for good. */
static bool can_hold_all(const struct snapshot_queue *queue)
{
	const struct budget *budget = queue->history->files->budget;
	u64 window = history__window_bytes(queue->history);
	u64 held = queue->history->nr_expired * CHUNK_SIZE + window;
	/* Refusing is meant to keep the next window whole as well. */
	u64 needed = 2 * CHUNK_SIZE + (queue->when_full == QUEUE_FULL__REFUSE ? window : 0);

	return budget->tables + held + needed <= budget->cap;
}

static const char *make_room(struct snapshot_queue *queue)
{
	unsigned int limit = queue->max_length;
	struct snapshot *snap;

	if (queue->when_full != QUEUE_FULL__REFUSE)
		limit += QUEUE_BACKLOG;

	if (queue->when_full == QUEUE_FULL__DROP_OLDEST) {
		unsigned int idle = 0;

		queue__for_each(queue, snap)
			idle += !snap->wanted && !snap->writing;
		while ((idle-- >= queue->max_length || !can_hold_all(queue)) &&
		       (snap = oldest_idle(queue)))
			push_out(queue, snap);
	}

	if (queue->length >= limit)
		return "the queue is full";
	if (queue->length && !can_hold_all(queue))
		return "the queued snapshots fill --snapshot-memory";
	return NULL;
}

/* Adds a snapshot of the window, whatever the limits say. */
struct snapshot *queue__add(struct snapshot_queue *queue, u64 now)
{
	struct snapshot *snap = calloc(1, sizeof(*snap));

	if (!snap)
		return NULL;
	history__hold(queue->history, &snap->view, now);
	snap->id = ++queue->nr_taken;
	list_add_tail(&snap->node, &queue->snapshots);
	queue->length++;
	return snap;
}

struct snapshot *queue__take(struct snapshot_queue *queue, u64 now, const char **refusal)
{
	struct snapshot *snap = NULL;

	*refusal = make_room(queue);
	if (!*refusal)
		snap = queue__add(queue, now);
	if (!snap) {
		*refusal = *refusal ?: "out of memory";
		queue->nr_refused++;
	}
	return snap;
}

/* The snapshot that has to be written unasked, while there is still room to record in. */
struct snapshot *queue__overflow(struct snapshot_queue *queue)
{
	const struct budget *budget = queue->history->files->budget;
	u64 margin = budget->cap / 16 + CHUNK_SIZE;

	if (queue->when_full != QUEUE_FULL__DUMP)
		return NULL;
	if (queue->length > queue->max_length ||
	    (queue->history->nr_expired && !budget__has_room(budget, margin)))
		return oldest_idle(queue);
	return NULL;
}

/* Gives up something, as memory is at the cap. False if nothing is left to give up. */
bool queue__reclaim(struct snapshot_queue *queue)
{
	struct snapshot *snap = oldest_idle(queue);

	if (queue->when_full == QUEUE_FULL__DROP_OLDEST && snap && queue->history->nr_expired) {
		push_out(queue, snap);
		return true;
	}
	return history__cut(queue->history);
}
