/* SPDX-License-Identifier: GPL-2.0 */
/* Makes ring buffers small enough for the kernel to lock them all in memory. */
#ifndef __PERF_SCHED_SWITCH_IN_MEMLOCK_H
#define __PERF_SCHED_SWITCH_IN_MEMLOCK_H

#include <stdbool.h>
#include <stddef.h>

/* So many rings of one size. Sizes are powers of two, and leave out a ring's control page. */
struct ring_set {
	int	nr;
	size_t	size, least;
};

/* Halves the largest size, the first of equals, while @too_large and any is above its least. */
void ring_sets__shrink(struct ring_set *sets, int nr_sets,
		       bool (*too_large)(const struct ring_set *sets, int nr_sets));
/* Whether the rings cannot be mapped beside those that already are. It tries, with dummies. */
bool memlock__is_exceeded(const struct ring_set *sets, int nr_sets);

#endif /* __PERF_SCHED_SWITCH_IN_MEMLOCK_H */
