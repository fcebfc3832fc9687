/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A hash index of the items of an array, for tables that outgrow the CPU's caches. A search in
 * perf's hashmap misses the cache for the bucket, and twice for each entry in its chain. Here it
 * misses for one slot, and then only for the item that it finds; growing touches no item.
 */
#ifndef __PERF_COMMON_INDEX_H
#define __PERF_COMMON_INDEX_H

#include <linux/types.h>
#include <stdbool.h>
#include <stdlib.h>

struct index_slot {
	u32	hash;
	/* 0 if the slot is free. */
	u32	id;
};

/* All zeroes is an empty one. At least half of its 2^@bits slots are free. */
struct hash_index {
	struct index_slot	*slots;
	u32			bits, nr;
};

/* Whether the item @id is the one that @key stands for. */
typedef bool hash_index_match_fn(const void *table, u32 id, const void *key);

static inline u32 hash_index__first(const struct hash_index *index, u32 hash)
{
	return hash * 0x9e3779b1U >> (32 - index->bits);
}

static inline u32 hash_index__next(const struct hash_index *index, u32 at)
{
	return (at + 1) & ((1U << index->bits) - 1);
}

/* Returns the item's id, or 0. */
static inline u32 hash_index__find(const struct hash_index *index, u32 hash,
				   hash_index_match_fn *matches, const void *table, const void *key)
{
	if (!index->slots)
		return 0;
	for (u32 at = hash_index__first(index, hash);; at = hash_index__next(index, at)) {
		struct index_slot slot = index->slots[at];

		if (!slot.id || (slot.hash == hash && matches(table, slot.id, key)))
			return slot.id;
	}
}

static inline void hash_index__place(struct hash_index *index, struct index_slot slot)
{
	u32 at = hash_index__first(index, slot.hash);

	while (index->slots[at].id)
		at = hash_index__next(index, at);
	index->slots[at] = slot;
	index->nr++;
}

/* @id is not 0. Returns false, and changes nothing, if memory is short. */
static inline bool hash_index__add(struct hash_index *index, u32 hash, u32 id)
{
	size_t size = index->slots ? (size_t)1 << index->bits : 0;

	if (index->nr >= size / 2) {
		struct hash_index grown = { .bits = size ? index->bits + 1 : 4 };

		if (grown.bits < 32)
			grown.slots = calloc((size_t)1 << grown.bits, sizeof(*grown.slots));
		if (!grown.slots)
			return false;
		for (size_t i = 0; i < size; i++) {
			if (index->slots[i].id)
				hash_index__place(&grown, index->slots[i]);
		}
		free(index->slots);
		*index = grown;
	}
	hash_index__place(index, (struct index_slot){ hash, id });
	return true;
}

static inline void hash_index__clear(struct hash_index *index)
{
	free(index->slots);
	*index = (struct hash_index){};
}

#endif /* __PERF_COMMON_INDEX_H */
