// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>
#include "wall/gaps.h"
#include "wall/names.h"

void wall_gaps__add(struct wall_gaps *gaps, u64 start, u64 end, int cpu)
{
	if (gaps->nr == gaps->room) {
		struct wall_gap *old = gaps->all;

		gaps->room = 2 * gaps->room + 16;
		gaps->all = wall__zalloc(gaps->room * sizeof(*old));
		if (old)
			memcpy(gaps->all, old, gaps->nr * sizeof(*old));
		free(old);
	}
	gaps->all[gaps->nr++] = (struct wall_gap){ .start = start, .end = end, .cpu = cpu };
}

static int by_start(const void *a, const void *b)
{
	const struct wall_gap *left = a, *right = b;

	return (left->start > right->start) - (left->start < right->start);
}

void wall_gaps__sort(struct wall_gaps *gaps)
{
	u64 reach = 0;

	if (gaps->nr)
		qsort(gaps->all, gaps->nr, sizeof(*gaps->all), by_start);
	for (size_t i = 0; i < gaps->nr; i++) {
		reach = max(reach, gaps->all[i].end);
		gaps->all[i].reach = reach;
	}
}

u64 wall_gaps__sure_until(const struct wall_gaps *gaps, u64 start, u64 end, int cpu)
{
	size_t low = 0, high = gaps->nr;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (gaps->all[middle].reach > start)
			high = middle;
		else
			low = middle + 1;
	}
	for (; low < gaps->nr && gaps->all[low].start < end; low++) {
		const struct wall_gap *gap = &gaps->all[low];

		if (gap->end > start && (cpu < 0 || gap->cpu < 0 || gap->cpu == cpu))
			return max(start, gap->start);
	}
	return end;
}
