// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include "common/hash.h"
#include "snapshot/history/rings.h"

#define MAX_RECORD (1UL << 16)

struct due_ring {
	u64		time;
	struct ring	*ring;
};

int rings__init(struct rings *rings, int max_nr, u64 sample_type)
{
	layout__init(&rings->layout, sample_type);
	idmap__init(&rings->file_ids);
	rings->nr = 0;
	rings->all = calloc(max_nr, sizeof(*rings->all));
	rings->due = (struct heap){};
	rings->whole = malloc(MAX_RECORD);
	return rings->all && rings->whole &&
	       heap__reserve(&rings->due, max_nr, sizeof(struct due_ring)) ? 0 : -ENOMEM;
}

void rings__exit(struct rings *rings)
{
	free(rings->all);
	heap__exit(&rings->due);
	free(rings->whole);
	hashmap__clear(&rings->file_ids);
}

struct ring *rings__add(struct rings *rings, void *page, void *data, size_t size, int cpu)
{
	rings->all[rings->nr] = (struct ring){
		.cursor = { .page = page, .data = data, .size = size }, .cpu = cpu,
	};
	return &rings->all[rings->nr++];
}

/* Whether the next record is there, and no later than @until. */
static bool ring__peek(struct ring *ring, const struct record_layout *layout, u64 until)
{
	const struct perf_event_header *header = ring_cursor__at(&ring->cursor, 0);
	size_t origin;

	if (ring_cursor__is_empty(&ring->cursor))
		return false;

	origin = header->type == PERF_RECORD_SAMPLE ? layout->sample_offset :
						      header->size - layout->id_size;
	ring->time = *(const u64 *)ring_cursor__at(&ring->cursor,
						   origin + offsetof(struct record_origin, time));
	return ring->time <= until;
}

/* The offset of the event's id in a record, or 0 if records do not have it. */
static size_t id_offset(const struct record_layout *layout, const union perf_event *event)
{
	bool is_sample = event->header.type == PERF_RECORD_SAMPLE;
	const void *after_origin = layout__origin(layout, event) + 1;

	if (layout->sample_type & PERF_SAMPLE_IDENTIFIER)
		return is_sample ? sizeof(event->header) : event->header.size - sizeof(u64);
	if (!(layout->sample_type & PERF_SAMPLE_ID))
		return 0;
	return after_origin - (const void *)event +
	       (is_sample && layout->sample_type & PERF_SAMPLE_ADDR ? sizeof(u64) : 0);
}

static const union perf_event *with_file_id(struct rings *rings, const union perf_event *event)
{
	size_t offset = id_offset(&rings->layout, event);
	const u64 *id = (const void *)event + offset;
	const u64 *file_id = offset ? idmap__find(&rings->file_ids, (long)*id) : NULL;
	union perf_event *copy = rings->whole;

	if (!file_id)
		return event;
	/* The kernel's ring is read-only. */
	memmove(copy, event, event->header.size);
	*(u64 *)(rings->whole + offset) = *file_id;
	if (copy->header.type == PERF_RECORD_THROTTLE ||
	    copy->header.type == PERF_RECORD_UNTHROTTLE)
		copy->throttle.id = *file_id;
	return copy;
}

static const union perf_event *rings__read(struct rings *rings, struct ring *ring)
{
	const union perf_event *event = ring_cursor__peek(&ring->cursor, rings->whole);

	ring_cursor__skip(&ring->cursor);
	return rings->file_ids.sz ? with_file_id(rings, event) : event;
}

const struct ring *rings__drain(struct rings *rings, u64 until, rings_record_fn fn, void *ctx)
{
	const struct ring *full = NULL;
	struct due_ring next;

	for (struct ring *ring = rings->all; ring < rings->all + rings->nr; ring++) {
		u64 unread = ring_cursor__refresh(&ring->cursor), size = ring->cursor.size;

		ring->ahead = ring->cursor.tail;
		ring->was_full = !ring->never_drops && unread &&
				 unread + min_t(u64, MAX_RECORD, size / 2) > size;
		if (!ring__peek(ring, &rings->layout, until))
			continue;
		next = (struct due_ring){ ring->time, ring };
		heap__push(&rings->due, &next);
	}

	while (rings->due.nr) {
		struct ring *ring = ((struct due_ring *)rings->due.items)->ring;

		fn(ctx, rings__read(rings, ring));
		ring_cursor__release(&ring->cursor);
		if (ring__peek(ring, &rings->layout, until)) {
			next = (struct due_ring){ ring->time, ring };
			heap__replace_first(&rings->due, &next);
			continue;
		}
		heap__pop(&rings->due, &next);
		if (ring->was_full && (!full || ring->time < full->time))
			full = ring;
	}
	return full;
}

void rings__look_ahead(struct rings *rings, void (*fn)(void *ctx, u32 tid, bool exec), void *ctx)
{
	for (struct ring *ring = rings->all; ring < rings->all + rings->nr; ring++) {
		struct ring_cursor ahead = ring->cursor;

		ahead.tail = max(ring->ahead, ahead.tail);
		ring_cursor__refresh(&ahead);
		for (; !ring_cursor__is_empty(&ahead); ring_cursor__skip(&ahead)) {
			const struct perf_event_header *header = ring_cursor__at(&ahead, 0);
			const u32 *pid_tid = ring_cursor__at(&ahead, sizeof(*header));

			if (header->type == PERF_RECORD_COMM)
				fn(ctx, pid_tid[1], header->misc & PERF_RECORD_MISC_COMM_EXEC);
		}
		ring->ahead = ahead.tail;
	}
}
