// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/list.h>
#include <perf/event.h>
#include <stdlib.h>
#include "common/backlog.h"
#include "util/util.h"

#define DIGIT_BITS	9
#define NR_DIGITS	(1U << DIGIT_BITS)
/* To bound its memory, the backlog holds this many records, or an eighth of a longer queue. */
#define MIN_CAPACITY	(1U << 16)

/* A record that waits, and its place in the order of arrival. */
struct sort_key {
	u64	time;
	size_t	arrival;
};

/* It serves one queue at a time, and only in commands that have one thread. */
static struct {
	/* NULL while no record waits. */
	struct ordered_events	*queue;
	/* A record in the list, close to the first that waits. */
	struct ordered_event	*near;
	u64			earliest, latest;
	size_t			nr, capacity;

	/* One allocation. @keys is twice as long, as the sort needs room. */
	struct sort_key		*keys;
	struct ordered_event	*copies, **nodes;
} backlog;

static bool reserve(size_t capacity)
{
	if (capacity <= backlog.capacity)
		return true;
	free(backlog.keys);
	backlog.keys = calloc(capacity, 2 * sizeof(struct sort_key) + sizeof(struct ordered_event) +
			      sizeof(void *));
	backlog.capacity = backlog.keys ? capacity : 0;
	if (!backlog.keys)
		return false;
	backlog.copies = (struct ordered_event *)(backlog.keys + 2 * capacity);
	backlog.nodes = (struct ordered_event **)(backlog.copies + capacity);
	return true;
}

static bool begin(struct ordered_events *queue, struct ordered_event *last)
{
	if (queue->nr_events < MIN_QUEUE_FOR_BACKLOG || backlog.queue || !perf_singlethreaded ||
	    !reserve(max(MIN_CAPACITY, queue->nr_events / 8)))
		return false;
	backlog.queue = queue;
	backlog.near = last;
	backlog.nr = 0;
	backlog.earliest = UINT64_MAX;
	backlog.latest = 0;
	return true;
}

bool backlog__add(struct ordered_events *queue, struct ordered_event *last,
		  struct ordered_event *event)
{
	u64 time = event->timestamp;

	if (!last) {
		/* An earlier queue at this address was freed with no flush. */
		if (backlog.queue == queue)
			backlog.queue = NULL;
		return false;
	}
	if (backlog.queue != queue && !begin(queue, last))
		return false;
	/* ordered_events__first_time() needs no merge this way. */
	if (time < ordered_events__first_time(queue)) {
		list_add(&event->list, &queue->events);
		return true;
	}
	if (backlog.nr == backlog.capacity) {
		backlog__merge(queue);
		return false;
	}
	backlog.keys[backlog.nr] = (struct sort_key){ time, backlog.nr };
	backlog.nodes[backlog.nr++] = event;
	backlog.earliest = min(backlog.earliest, time);
	backlog.latest = max(backlog.latest, time);
	queue->max_timestamp = max(queue->max_timestamp, time);
	return true;
}

/* A radix sort, which keeps the order of equal times. Returns the half that has the result. */
static const struct sort_key *sort_by_time(void)
{
	struct sort_key *from = backlog.keys, *to = from + backlog.nr, *spare;
	const u64 earliest = backlog.earliest, range = backlog.latest - earliest;
	const size_t nr = backlog.nr;

	for (u32 shift = 0; shift < 64 && range >> shift; shift += DIGIT_BITS) {
		u32 places[NR_DIGITS] = {}, sum = 0;

		for (size_t i = 0; i < nr; i++)
			places[((from[i].time - earliest) >> shift) % NR_DIGITS]++;
		for (u32 digit = 0; digit < NR_DIGITS; digit++) {
			sum += places[digit];
			places[digit] = sum - places[digit];
		}
		for (size_t i = 0; i < nr; i++)
			to[places[((from[i].time - earliest) >> shift) % NR_DIGITS]++] = from[i];
		spare = from;
		from = to;
		to = spare;
	}
	return from;
}

static u64 time_of(struct list_head *node)
{
	return list_entry(node, struct ordered_event, list)->timestamp;
}

/*
 * The records change nodes: the earliest gets the first that was allocated, and so on. The list
 * then runs through memory in order, which the processor reads ahead of the delivery.
 */
void backlog__merge(struct ordered_events *queue)
{
	struct list_head *end = &queue->events, *next;
	const struct ordered_event *last = queue->last;
	const struct sort_key *sorted;

	if (backlog.queue != queue)
		return;
	backlog.queue = NULL;
	if (!backlog.nr)
		return;
	sorted = sort_by_time();
	for (size_t i = 0; i < backlog.nr; i++)
		backlog.copies[i] = *backlog.nodes[i];

	next = &backlog.near->list;
	while (next->prev != end && time_of(next->prev) > backlog.earliest)
		next = next->prev;
	for (size_t i = 0; i < backlog.nr; i++) {
		struct ordered_event *node = backlog.nodes[i];

		while (next != end && time_of(next) <= sorted[i].time)
			next = next->next;
		*node = backlog.copies[sorted[i].arrival];
		list_add_tail(&node->list, next);
		if (sorted[i].arrival == backlog.nr - 1 && last == backlog.nodes[backlog.nr - 1])
			queue->last = node;
	}
}
