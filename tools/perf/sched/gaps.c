// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <stdlib.h>
#include "common/array.h"
#include "sched/gaps.h"

/*
 * The kernel writes LOST together with the first record that fits again. LOST gets that
 * record's time or a slightly later one, so sorting may put it on either side of the record.
 * The gap therefore lies either between the last two records, or between the last and LOST.
 * It is the first if LOST follows much sooner than another record would.
 */
struct gap ring_times__gap(struct ring_times times, u64 lost_at, u64 period)
{
	u64 delay = lost_at - min(lost_at, times.last);

	if (!period)
		return (struct gap){ .start = times.before_last, .end = lost_at };
	if (times.before_last && delay < period / 2 && times.last > times.before_last + delay)
		return (struct gap){ .start = times.before_last, .end = times.last };
	return (struct gap){ .start = times.last, .end = lost_at };
}

bool gaps__add(struct gaps *gaps, struct gap gap)
{
	if (!array__make_room(&gaps->all, &gaps->capacity, gaps->nr))
		return false;
	gaps->all[gaps->nr++] = gap;
	return true;
}

static int compare_starts(const void *a, const void *b)
{
	const struct gap *left = a, *right = b;

	return (left->start > right->start) - (left->start < right->start);
}

void gaps__sort(struct gaps *gaps)
{
	if (gaps->nr)
		qsort(gaps->all, gaps->nr, sizeof(*gaps->all), compare_starts);
	for (size_t i = 0; i < gaps->nr; i++)
		gaps->all[i].max_end = max(i ? gaps->all[i - 1].max_end : 0, gaps->all[i].end);
}

u64 gaps__first_missing(const struct gaps *gaps, u64 start, u64 end, int cpu)
{
	size_t low = 0, high = gaps->nr;

	/* Skip the leading gaps that are all over by @start. */
	while (low < high) {
		size_t middle = (low + high) / 2;

		if (gaps->all[middle].max_end > start)
			high = middle;
		else
			low = middle + 1;
	}
	for (; low < gaps->nr && gaps->all[low].start < end; low++) {
		const struct gap *gap = &gaps->all[low];

		if (gap->end > start && (cpu < 0 || gap->cpu < 0 || gap->cpu == cpu))
			return max(start, gap->start);
	}
	return end;
}
