// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>
#include "common/clock.h"
#include "snapshot/history/rings.h"
#include "snapshot/history/source-rings.h"

/* What does not fit waits in the kernel's ring, for the next round of the same drain. */
#define RING_SIZE (64UL << 10)

struct source_ring {
	struct perf_event_mmap_page	page;
	char				data[RING_SIZE] __aligned(8);
	/* Of the latest record. */
	u64				time;
};

int source_rings__init(struct source_rings *copies, struct record_source *source,
		       struct rings *rings)
{
	copies->source = source;
	copies->layout = &rings->layout;
	copies->nr_rings = source ? source->nr_rings : 0;
	if (!copies->nr_rings)
		return 0;
	copies->rings = calloc(copies->nr_rings, sizeof(*copies->rings));
	if (!copies->rings)
		return -ENOMEM;
	for (int i = 0; i < copies->nr_rings; i++)
		rings__add(rings, &copies->rings[i].page, copies->rings[i].data, RING_SIZE,
			   i)->never_drops = true;
	return 0;
}

void source_rings__exit(struct source_rings *copies)
{
	free(copies->rings);
}

u64 source_rings__memory(const struct source_rings *copies)
{
	if (!copies->nr_rings)
		return 0;
	return (u64)copies->nr_rings * sizeof(*copies->rings) + copies->source->memory;
}

static bool append(void *ctx, int index, const union perf_event *event)
{
	struct source_rings *copies = ctx;
	struct source_ring *ring = &copies->rings[index];
	size_t size = event->header.size, at = ring->page.data_head % RING_SIZE;
	size_t first = min_t(size_t, size, RING_SIZE - at);

	if (ring->page.data_head + size - ring->page.data_tail > RING_SIZE) {
		copies->complete_until = min(copies->complete_until, ring->time);
		return false;
	}
	memcpy(ring->data + at, event, first);
	memcpy(ring->data, (const char *)event + first, size - first);
	ring->page.data_head += size;
	ring->time = max(ring->time, layout__origin(copies->layout, event)->time);
	return true;
}

u64 source_rings__fill(struct source_rings *copies, bool count_losses)
{
	copies->complete_until = NEVER;
	record_source__drain(copies->source, false, append, copies);
	/* Only once the kernel's own LOST records have all been read. */
	if (count_losses && copies->complete_until == NEVER)
		record_source__drain(copies->source, true, append, copies);
	return copies->complete_until;
}
