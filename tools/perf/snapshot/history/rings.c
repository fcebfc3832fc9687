// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include <linux/ring_buffer.h>
#include <stdlib.h>
#include "common/hash.h"
#include "common/ring.h"
#include "snapshot/history/rings.h"

#define MAX_RECORD (1UL << 16)

int rings__init(struct rings *rings, int max_nr, u64 sample_type)
{
	layout__init(&rings->layout, sample_type);
	idmap__init(&rings->file_ids);
	rings->nr = 0;
	rings->all = calloc(max_nr, sizeof(*rings->all));
	rings->heap = calloc(max_nr, sizeof(void *));
	rings->whole = malloc(MAX_RECORD);
	return rings->all && rings->heap && rings->whole ? 0 : -ENOMEM;
}

void rings__exit(struct rings *rings)
{
	free(rings->all);
	free(rings->heap);
	free(rings->whole);
	hashmap__clear(&rings->file_ids);
}

struct ring *rings__add(struct rings *rings, void *page, void *data, size_t size, int cpu)
{
	rings->all[rings->nr] = (struct ring){
		.page = page, .data = data, .size = size, .cpu = cpu,
	};
	return &rings->all[rings->nr++];
}

static const void *ring__at(const struct ring *ring, u64 position)
{
	return ring_data__at(ring->data, ring->size, position);
}

/* Whether the next record is there, and no later than @until. */
static bool ring__peek(struct ring *ring, const struct record_layout *layout, u64 until)
{
	const struct perf_event_header *header = ring__at(ring, ring->tail);
	size_t origin;

	if (ring->tail == ring->head)
		return false;

	origin = header->type == PERF_RECORD_SAMPLE ? layout->sample_offset :
						      header->size - layout->id_size;
	ring->time = *(const u64 *)ring__at(ring, ring->tail + origin +
						  offsetof(struct record_origin, time));
	return ring->time <= until;
}

/* Where a record says which event it is from; 0 if it does not. */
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
	const union perf_event *event;

	event = ring_data__record(ring->data, ring->size, ring->tail, rings->whole);
	ring->tail += event->header.size;
	return rings->file_ids.sz ? with_file_id(rings, event) : event;
}

static void sift_down(struct ring **heap, int nr, int at)
{
	struct ring *ring = heap[at];

	for (int child; (child = 2 * at + 1) < nr; at = child) {
		if (child + 1 < nr && heap[child + 1]->time < heap[child]->time)
			child++;
		if (ring->time <= heap[child]->time)
			break;
		heap[at] = heap[child];
	}
	heap[at] = ring;
}

/*
 * Passes on the records up to @until, which must have been read from the clock
 * beforehand. Then all that led up to such a record, on whatever CPU, is already
 * in a ring, and no sample overtakes its task's FORK or MMAP2.
 *
 * Returns the ring that has been full for longest, if any.
 */
const struct ring *rings__drain(struct rings *rings, u64 until, rings_record_fn fn, void *ctx)
{
	const struct ring *full = NULL;
	struct ring **heap = rings->heap;
	int nr = 0;

	for (struct ring *ring = rings->all; ring < rings->all + rings->nr; ring++) {
		ring->head = ring_buffer_read_head(ring->page);
		ring->ahead = ring->tail;
		ring->was_full = !ring->never_drops && ring->head != ring->tail &&
				 ring->head - ring->tail + min_t(u64, MAX_RECORD, ring->size / 2) >
				 ring->size;
		if (ring__peek(ring, &rings->layout, until))
			heap[nr++] = ring;
	}
	for (int i = nr / 2 - 1; i >= 0; i--)
		sift_down(heap, nr, i);

	while (nr) {
		struct ring *ring = heap[0];

		fn(ctx, rings__read(rings, ring));
		ring_buffer_write_tail(ring->page, ring->tail);
		if (!ring__peek(ring, &rings->layout, until)) {
			if (ring->was_full && (!full || ring->time < full->time))
				full = ring;
			heap[0] = heap[--nr];
		}
		sift_down(heap, nr, 0);
	}
	return full;
}

/* During a drain: tells of the COMM records still to come, up to this moment, each once. */
void rings__look_ahead(struct rings *rings, void (*fn)(void *ctx, u32 tid, bool exec), void *ctx)
{
	for (struct ring *ring = rings->all; ring < rings->all + rings->nr; ring++) {
		u64 head = ring_buffer_read_head(ring->page), at = max(ring->ahead, ring->tail);

		while (at != head) {
			const struct perf_event_header *header = ring__at(ring, at);
			const u32 *pid_tid = ring__at(ring, at + sizeof(*header));

			if (header->type == PERF_RECORD_COMM)
				fn(ctx, pid_tid[1], header->misc & PERF_RECORD_MISC_COMM_EXEC);
			at += header->size;
		}
		ring->ahead = head;
	}
}
