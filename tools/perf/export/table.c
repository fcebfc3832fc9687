// SPDX-License-Identifier: GPL-2.0
#include "common/array.h"
#include "common/hash.h"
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

static size_t hash_of(long key, void *ctx __maybe_unused)
{
	return ((const struct table_item *)key)->hash;
}

static bool are_equal(long one, long other, void *ctx __maybe_unused)
{
	const struct table_item *a = (const void *)one, *b = (const void *)other;

	return a->hash == b->hash && a->size == b->size && !memcmp(a->data, b->data, a->size);
}

void table__init(struct table *table)
{
	*table = (struct table){};
	hashmap__init(&table->by_data, hash_of, are_equal, NULL);
}

void table__exit(struct table *table)
{
	idmap__free(&table->by_data);
	free(table->items);
}

static u32 append(struct table *table, const struct table_item *key)
{
	struct table_item *item = calloc(1, sizeof(*item) + key->size + 1);

	if (item) {
		*item = *key;
		item->data = memcpy(item + 1, key->data, key->size);
		item->id = table->last_id + 1;
		if (array__make_room(&table->items, &table->capacity, item->id) &&
		    !hashmap__add(&table->by_data, item, item)) {
			table->items[item->id] = item;
			return ++table->last_id;
		}
	}
	free(item);
	table->out_of_memory = true;
	return 0;
}

u32 table__add(struct table *table, const void *data, size_t size)
{
	const struct table_item key = { data, size, hash_bytes(data, size), 0 };
	const struct table_item *item = size ? idmap__find(&table->by_data, (long)&key) : &key;

	return item ? item->id : append(table, &key);
}
