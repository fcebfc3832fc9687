/* SPDX-License-Identifier: GPL-2.0 */
/* Allocation for perf wall. It has no use for half a report, so it exits if memory runs out. */
#ifndef __PERF_WALL_ALLOC_H
#define __PERF_WALL_ALLOC_H

#include <linux/zalloc.h>
#include <stdio.h>
#include "common/hash.h"

static inline void wall__need_memory(bool have)
{
	if (have)
		return;
	fputs("perf wall: out of memory\n", stderr);
	exit(EXIT_FAILURE);
}

/* Returns what an allocation has returned, unless that is NULL. */
static inline void *wall__or_exit(void *memory)
{
	wall__need_memory(memory);
	return memory;
}

/* Adds or replaces the value of @key. */
static inline void wall__add(struct hashmap *map, const void *key, void *value)
{
	wall__need_memory(!hashmap__set(map, key, value, NULL, NULL));
}

#endif /* __PERF_WALL_ALLOC_H */
