/* SPDX-License-Identifier: GPL-2.0 */
/* perf's hashmap, set up for the two kinds of key that we use: numbers and strings. */
#ifndef __PERF_COMMON_HASH_H
#define __PERF_COMMON_HASH_H

#include <linux/compiler.h>
#include <stdlib.h>
#include <string.h>
#include "util/hashmap.h"

static inline size_t idmap__hash(long key, void *ctx __maybe_unused)
{
	return key;
}

static inline bool idmap__equal(long a, long b, void *ctx __maybe_unused)
{
	return a == b;
}

/* A hashmap keyed by a thread id or a pointer. */
static inline void idmap__init(struct hashmap *map)
{
	hashmap__init(map, idmap__hash, idmap__equal, NULL);
}

static inline size_t textmap__hash(long key, void *ctx __maybe_unused)
{
	return str_hash((const char *)key);
}

static inline bool textmap__equal(long a, long b, void *ctx __maybe_unused)
{
	return !strcmp((const char *)a, (const char *)b);
}

/* A hashmap keyed by a string. idmap__find() and idmap__free() work on it too. */
static inline void textmap__init(struct hashmap *map)
{
	hashmap__init(map, textmap__hash, textmap__equal, NULL);
}

static inline void *idmap__find(const struct hashmap *map, long key)
{
	void *value = NULL;

	hashmap__find(map, key, &value);
	return value;
}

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

/* For a map whose values come from malloc. */
static inline void idmap__free(struct hashmap *map)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry(map, entry, bucket)
		free(entry->pvalue);
	hashmap__clear(map);
}

#endif /* __PERF_COMMON_HASH_H */
