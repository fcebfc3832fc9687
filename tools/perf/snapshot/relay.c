// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>
#include "snapshot/relay.h"
#include "snapshot/rings.h"

/* What does not fit waits in the kernel's ring. */
#define RELAY_SIZE (1UL << 20)

struct relay_ring {
	struct perf_event_mmap_page	page;
	char				data[RELAY_SIZE] __aligned(8);
};

int relay__init(struct relay *relay, struct switch_in *switch_in, struct rings *rings)
{
	relay->switch_in = switch_in;
	relay->nr_rings = switch_in__nr_rings(switch_in);
	if (!relay->nr_rings)
		return 0;
	relay->rings = calloc(relay->nr_rings, sizeof(*relay->rings));
	if (!relay->rings)
		return -ENOMEM;
	for (int i = 0; i < relay->nr_rings; i++)
		rings__add(rings, &relay->rings[i].page, relay->rings[i].data, RELAY_SIZE, i);
	return 0;
}

void relay__exit(struct relay *relay)
{
	free(relay->rings);
}

static bool append(void *ctx, int index, const union perf_event *event)
{
	struct relay_ring *ring = &((struct relay *)ctx)->rings[index];
	size_t size = event->header.size, at = ring->page.data_head % RELAY_SIZE;
	size_t first = min_t(size_t, size, RELAY_SIZE - at);

	if (ring->page.data_head + size - ring->page.data_tail > RELAY_SIZE)
		return false;
	memcpy(ring->data + at, event, first);
	memcpy(ring->data, (const char *)event + first, size - first);
	ring->page.data_head += size;
	return true;
}

void relay__fill(struct relay *relay, bool count_losses)
{
	switch_in__drain(relay->switch_in, count_losses, append, relay);
}
