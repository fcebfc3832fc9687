/* SPDX-License-Identifier: GPL-2.0 */
/* Allocation for perf wall. It has no use for half a report, so it exits if memory runs out. */
#ifndef __PERF_WALL_ALLOC_H
#define __PERF_WALL_ALLOC_H

#include <stdio.h>
#include "sched/idmap.h"

static inline void wall__need_memory(bool have)
{
	if (have)
		return;
	fputs("perf wall: out of memory\n", stderr);
	exit(EXIT_FAILURE);
}

static inline void *wall__zalloc(size_t size)
{
	void *memory = calloc(1, size);

	wall__need_memory(memory);
	return memory;
}

/* Adds or replaces the value of @key. */
static inline void wall__add(struct hashmap *map, const void *key, void *value)
{
	wall__need_memory(!hashmap__set(map, key, value, NULL, NULL));
}

static inline void *wall__find_or_add(struct hashmap *map, long key, size_t size)
{
	void *value = idmap__find_or_add(map, key, size);

	wall__need_memory(value);
	return value;
}

#endif /* __PERF_WALL_ALLOC_H */
