/* SPDX-License-Identifier: GPL-2.0 */
/* Makes rings small enough for the kernel to lock them all. */
#ifndef __PERF_SCHED_SWITCH_IN_MEMLOCK_H
#define __PERF_SCHED_SWITCH_IN_MEMLOCK_H

#include <stddef.h>

/* So many rings of one size. Sizes are powers of two, and leave out a ring's first page. */
struct ring_set {
	int	nr;
	size_t	size, least;
};

/*
 * Halves the largest size, the first of equals, until the rings can be mapped beside
 * those that already are, or all are at their least. For the main thread, at the start.
 */
void memlock__fit(struct ring_set *sets, int nr_sets);

#endif /* __PERF_SCHED_SWITCH_IN_MEMLOCK_H */
