// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>
#include "common/clock.h"
#include "snapshot/history/relay.h"
#include "snapshot/history/rings.h"
#include "sched/switch-in/state.h"

/* What does not fit waits in the kernel's ring, for the next round of the same drain. */
#define RELAY_SIZE (64UL << 10)

struct relay_ring {
	struct perf_event_mmap_page	page;
	char				data[RELAY_SIZE] __aligned(8);
	/* Of the latest record. */
	u64				time;
};

int relay__init(struct relay *relay, struct switch_in *switch_in, struct rings *rings)
{
	relay->switch_in = switch_in;
	relay->layout = &rings->layout;
	relay->nr_rings = switch_in__nr_rings(switch_in);
	if (!relay->nr_rings)
		return 0;
	relay->rings = calloc(relay->nr_rings, sizeof(*relay->rings));
	if (!relay->rings)
		return -ENOMEM;
	for (int i = 0; i < relay->nr_rings; i++)
		rings__add(rings, &relay->rings[i].page, relay->rings[i].data, RELAY_SIZE,
			   i)->never_drops = true;
	return 0;
}

void relay__exit(struct relay *relay)
{
	free(relay->rings);
}

u64 relay__memory(const struct relay *relay)
{
	if (!relay->nr_rings)
		return 0;
	return (u64)relay->nr_rings * (sizeof(*relay->rings) + relay->switch_in->tap.ring_size);
}

static bool append(void *ctx, int index, const union perf_event *event)
{
	struct relay *relay = ctx;
	struct relay_ring *ring = &relay->rings[index];
	size_t size = event->header.size, at = ring->page.data_head % RELAY_SIZE;
	size_t first = min_t(size_t, size, RELAY_SIZE - at);

	if (ring->page.data_head + size - ring->page.data_tail > RELAY_SIZE) {
		relay->complete_until = min(relay->complete_until, ring->time);
		return false;
	}
	memcpy(ring->data + at, event, first);
	memcpy(ring->data, (const char *)event + first, size - first);
	ring->page.data_head += size;
	ring->time = max(ring->time, layout__origin(relay->layout, event)->time);
	return true;
}

u64 relay__fill(struct relay *relay, bool count_losses)
{
	relay->complete_until = NEVER;
	switch_in__drain(relay->switch_in, false, append, relay);
	/* Only once the kernel's own LOST records have all been read. */
	if (count_losses && relay->complete_until == NEVER)
		switch_in__drain(relay->switch_in, true, append, relay);
	return relay->complete_until;
}
