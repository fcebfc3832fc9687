/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes the mapped file that outlives a recorder. It has slots, in which history's chunks live,
 * and small entries that say what is in them. An entry never changes: a new one takes its place,
 * in an order that leaves the file valid at every instruction. It makes no system calls. Main
 * thread only.
 *
 * All of these accept a zeroed struct, which stands for a recorder without a store.
 */
#ifndef __PERF_SNAPSHOT_STORE_CRASH_STORE_H
#define __PERF_SNAPSHOT_STORE_CRASH_STORE_H

#include <stddef.h>
#include "snapshot/store/format.h"

#define SLOT_SIZE (128UL * 1024)

struct crash_store {
	/* The mapping: cells, and from @slots on, slots. */
	struct cell	*cells;
	char		*slots;
	u32		max_cells, nr_cells, nr_free, first_free;
	u32		max_slots;
	unsigned long	*slots_taken;
	u64		serial;
	/* It takes changes. */
	bool		is_open;
	/* The chunks and entries that it had no room for. */
	u64		nr_misses;

	/* Give memory to a range of the file, which may fail, and take it away again. */
	bool		(*claim)(struct crash_store *store, u64 offset, u64 size);
	void		(*release)(struct crash_store *store, u64 offset, u64 size);
};

/* A new entry. Its contents are @fixed, in whole words, and then @rest. */
struct new_entry {
	enum entry_type	type;
	u64		key;
	const void	*fixed, *rest;
	size_t		fixed_size, rest_size;
};

#define ENTRY_FIXED(object) .fixed = (object), .fixed_size = sizeof(*(object))

/* The size of the file for a memory cap. It takes memory only where it is claimed. */
u64 crash_store__size(u64 cap);
/* Set the callbacks first. Returns 0, -ENOMEM or -ENOSPC. */
int crash_store__init(struct crash_store *store, void *mapping, u64 cap);
void crash_store__exit(struct crash_store *store);

/*
 * Adds @entry in place of the one that *@handle stands for, where 0 is none. Without room it
 * counts a miss, leaves the old one, and returns false.
 */
bool crash_store__put(struct crash_store *store, u32 *handle, const struct new_entry *entry);
void crash_store__remove(struct crash_store *store, u32 *handle);
/* Keeps some cells ready, so that a take needs no new page. Returns the bytes of all cells. */
u64 crash_store__top_up(struct crash_store *store);

/* Returns SLOT_SIZE bytes, or counts a miss and returns NULL. */
void *crash_store__take_slot(struct crash_store *store);
void crash_store__free_slot(struct crash_store *store, void *slot);

/* Where in the file @memory is, or 0 if it is in no slot. */
static inline u64 crash_store__offset(const struct crash_store *store, const void *memory)
{
	unsigned long from_first = (unsigned long)memory - (unsigned long)store->slots;

	return from_first / SLOT_SIZE < store->max_slots ? memory - (const void *)store->cells : 0;
}

#endif /* __PERF_SNAPSHOT_STORE_CRASH_STORE_H */
