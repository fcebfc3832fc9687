// SPDX-License-Identifier: GPL-2.0
#include "common/array.h"
#include "export/table.h"

static const u32 zeroes[4];
const struct table_item table_empty_item = { .data = zeroes };

static u32 hash_bytes(const u8 *bytes, size_t size)
{
	u64 hash = size, word;

	for (; size >= sizeof(word); bytes += sizeof(word), size -= sizeof(word)) {
		memcpy(&word, bytes, sizeof(word));
		hash = (hash ^ hash >> 29 ^ word) * 0x9e3779b97f4a7c15ULL;
	}
	while (size--)
		hash = 257 * hash + *bytes++;
	return hash ^ hash >> 32;
}

static bool has_data(const void *table, u32 id, const void *key)
{
	const struct table_item *a = table__at(table, id), *b = key;

	return a->size == b->size && !memcmp(a->data, b->data, a->size);
}

void table__init(struct table *table)
{
	*table = (struct table){};
}

void table__exit(struct table *table)
{
	for (u32 id = table->last_id; id; id--)
		free(table->items[id]);
	free(table->items);
	hash_index__clear(&table->by_data);
}

static u32 append(struct table *table, const struct table_item *key, u32 hash)
{
	struct table_item *item = calloc(1, sizeof(*item) + key->size + 1);
	u32 id = table->last_id + 1;

	if (item && array__make_room(&table->items, &table->capacity, id) &&
	    hash_index__add(&table->by_data, hash, id)) {
		*item = (struct table_item){ memcpy(item + 1, key->data, key->size), key->size };
		table->items[id] = item;
		return ++table->last_id;
	}
	free(item);
	table->out_of_memory = true;
	return 0;
}

u32 table__add(struct table *table, const void *data, size_t size)
{
	const struct table_item key = { data, size };
	u32 hash = hash_bytes(data, size);

	if (!size)
		return 0;
	return hash_index__find(&table->by_data, hash, has_data, table, &key) ?:
	       append(table, &key, hash);
}
