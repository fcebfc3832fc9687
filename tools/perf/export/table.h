/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps each distinct run of bytes once, and numbers them from 1 in the order of their arrival. */
#ifndef __PERF_EXPORT_TABLE_H
#define __PERF_EXPORT_TABLE_H

#include <linux/types.h>
#include "common/index.h"

struct table_item {
	const void	*data;
	u32		size;
};

struct table {
	struct hash_index	by_data;
	/* By their ids, but for 0. */
	struct table_item	**items;
	size_t			capacity;
	u32			last_id;
	bool			out_of_memory;
};

/* The item 0. It has no size, but its data reads as a few zeroes. */
extern const struct table_item table_empty_item;

void table__init(struct table *table);
void table__exit(struct table *table);
/* Returns the id of @data. That is 0 if it is empty, or if memory is short. */
u32 table__add(struct table *table, const void *data, size_t size);

/* The data is aligned for a u32, and is followed by a NUL. */
static inline const struct table_item *table__at(const struct table *table, u32 id)
{
	return id ? table->items[id] : &table_empty_item;
}

#endif /* __PERF_EXPORT_TABLE_H */
