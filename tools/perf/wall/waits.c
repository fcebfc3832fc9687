// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <string.h>
#include "wall/waits.h"

/* A time's bucket is its power of two, followed by its highest bits. */
static size_t bucket_of(u64 ns)
{
	int shift = ns >> BUCKET_BITS ? 63 - __builtin_clzll(ns) - BUCKET_BITS : 0;

	return ((size_t)shift << BUCKET_BITS) + (ns >> shift);
}

u64 wall_waits__wake_to_run(const struct wall_waits *waits, unsigned int percentile)
{
	u64 rank = DIV_ROUND_UP(waits->nr_wakeups * percentile, 100), seen = 0;
	size_t bucket = 0;
	int shift;

	while ((seen += waits->wake_to_run[bucket]) < rank)
		bucket++;
	shift = max((int)(bucket >> BUCKET_BITS) - 1, 0);
	return min(((u64)(bucket - ((size_t)shift << BUCKET_BITS) + 1) << shift) - 1,
		   waits->slowest_wakeup);
}

static void rank(struct wall_span *longest, const struct wall_span *span)
{
	int place = WALL_LONGEST;

	while (place && wall_span__length(span) > wall_span__length(&longest[place - 1]))
		place--;
	if (place == WALL_LONGEST)
		return;
	memmove(longest + place + 1, longest + place,
		(WALL_LONGEST - 1 - place) * sizeof(*longest));
	longest[place] = *span;
}

void wall_waits__add(struct wall_waits *waits, const struct wall_span *span)
{
	struct wall_span *own = &span->thread->totals.longest;
	u64 ns = wall_span__length(span);

	if (span->state == WALL__WOKEN) {
		waits->wake_to_run[bucket_of(ns)]++;
		waits->nr_wakeups++;
		waits->slowest_wakeup = max(waits->slowest_wakeup, ns);
	}
	if (ns > wall_span__length(own)) {
		rank(waits->longest, own);
		*own = *span;
	} else {
		rank(waits->longest, span);
	}
}

void wall_waits__finish(struct wall_waits *waits, struct wall_thread **threads, size_t nr,
			bool only_ended)
{
	struct wall_span longest[WALL_LONGEST] = {}, lifelong[WALL_LONGEST] = {};

	for (int i = 0; i < WALL_LONGEST && waits->longest[i].thread; i++) {
		if (!waits->longest[i].thread->totals.is_idle)
			rank(longest, &waits->longest[i]);
	}
	for (size_t i = 0; i < nr; i++) {
		const struct wall_span *own = &threads[i]->totals.longest;
		bool is_lifelong = wall_span__length(own) == wall_thread__lifetime(threads[i]) &&
				   !(own->stack && own->stack->is_lock);

		if (!threads[i]->totals.is_idle)
			rank(only_ended && is_lifelong ? lifelong : longest, own);
	}
	memcpy(waits->longest, longest->thread ? longest : lifelong, sizeof(longest));
}
