// SPDX-License-Identifier: GPL-2.0
#include "common/array.h"
#include "stat/batch/explain/windows.h"
#include "wall/alloc.h"
#include "wall/thread.h"

void windows__offer(struct windows *windows, struct window window)
{
	u64 at = windows->nr_offered++;

	if (at < MAX_WINDOWS) {
		wall__need_memory(array__make_room(&windows->all, &windows->capacity, windows->nr));
		windows->nr++;
	} else {
		at = wall__any_moment(at, at + 1) - at;
	}
	if (at < MAX_WINDOWS)
		windows->all[at] = window;
}

static int compare_numbers(u64 left, u64 right)
{
	return (left > right) - (left < right);
}

static int shortest_first(const void *a, const void *b)
{
	return compare_numbers(window__length(a), window__length(b));
}

static int by_thread_and_time(const void *a, const void *b)
{
	const struct window *left = a, *right = b;

	return compare_numbers(left->tid, right->tid) ?: compare_numbers(left->start, right->start);
}

void windows__keep_typical(struct windows *windows)
{
	size_t quarter = (windows->nr + 1) / 4, nr = windows->nr - 2 * quarter;
	struct window *all = windows->all;

	if (!nr)
		return;
	qsort(all, windows->nr, sizeof(*all), shortest_first);
	qsort(all + quarter, nr, sizeof(*all), by_thread_and_time);
	all[0] = all[quarter];
	windows->nr = 1;
	for (size_t i = quarter + 1; i < quarter + nr; i++) {
		const struct window *last = &all[windows->nr - 1];

		if (last->tid != all[i].tid || last->end <= all[i].start)
			all[windows->nr++] = all[i];
	}
}

size_t windows__find(const struct windows *windows, u32 tid, u64 time)
{
	size_t low = 0, high = windows->nr;

	while (low < high) {
		size_t middle = (low + high) / 2;
		const struct window *window = &windows->all[middle];

		if (window->tid > tid || (window->tid == tid && window->end > time))
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

void windows__exit(struct windows *windows)
{
	free(windows->all);
}
