/* SPDX-License-Identifier: GPL-2.0 */
/* Tables by thread id or CPU, whose entries are made on first use. */
#ifndef __PERF_SCHED_IDMAP_H
#define __PERF_SCHED_IDMAP_H

#include "common/hash.h"

/* Adds a value of @size zeroed bytes if @key has none. Returns NULL if memory is short. */
static inline void *idmap__find_or_add(struct hashmap *map, long key, size_t size)
{
	void *value = idmap__find(map, key);

	if (value)
		return value;
	value = calloc(1, size);
	if (value && !hashmap__add(map, key, value))
		return value;
	free(value);
	return NULL;
}

#endif /* __PERF_SCHED_IDMAP_H */
