/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads the entries of a dead recorder's store. It trusts nothing in the file, passes over what
 * is damaged, and makes no system calls.
 */
#ifndef __PERF_SNAPSHOT_STORE_ENTRIES_H
#define __PERF_SNAPSHOT_STORE_ENTRIES_H

#include <stddef.h>
#include "snapshot/store/format.h"

struct store_entry {
	/* For the caller: what it has made of this entry. */
	void			*object;
	struct entry_header	header;
	/* A NUL follows the contents. */
	char			data[];
};

struct store_entries {
	/* By type, and then by key. */
	struct store_entry	**all;
	size_t			nr, capacity;
	/* Some part of the store was not whole. The caller sets it too. */
	bool			damaged;
};

/*
 * Returns 0, -ENOMEM, or -EPROTO for a store of a later release or of another word size. Call
 * store_entries__exit() whatever it returns.
 */
int store_entries__read(struct store_entries *entries, const void *file, size_t size);
void store_entries__exit(struct store_entries *entries);

/* NULL if there is none with at least @min_size bytes. */
struct store_entry *store_entries__find(const struct store_entries *entries, enum entry_type type,
					u64 key, size_t min_size);
/* Points @strings at the @nr strings after the entry's first @offset bytes, if it has them. */
bool store_entry__strings(const struct store_entry *entry, size_t offset, const char **strings,
			  int nr);

/* The next entry of that type from *@index on, or NULL. */
struct store_entry *store_entries__next(const struct store_entries *entries, enum entry_type type,
					size_t *index);

#define store_entries__for_each(entries, entry, type) \
	for (size_t index_ = 0; ((entry) = store_entries__next(entries, type, &index_));)

#endif /* __PERF_SNAPSHOT_STORE_ENTRIES_H */
