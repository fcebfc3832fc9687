// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>
#include "common/hash.h"
#include "stat/batch/report/regions.h"

struct place {
	/* The start of the thread's last batch, which its regions repeat. */
	u64		start;
	/* The last region of that batch, or NULL if the batch is ignored. */
	struct region	*last;
};

static size_t hash_region(long key, void *ctx __maybe_unused)
{
	const struct region *region = (void *)key;

	return str_hash(region->name) + (size_t)region->parent;
}

static bool is_same_region(long key1, long key2, void *ctx __maybe_unused)
{
	const struct region *a = (void *)key1, *b = (void *)key2;

	return a->parent == b->parent && !strcmp(a->name, b->name);
}

void region_forest__init(struct region_forest *forest)
{
	hashmap__init(&forest->regions, hash_region, is_same_region, NULL);
	idmap__init(&forest->threads);
}

static void free_values(struct hashmap *map)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry(map, entry, bucket)
		free(entry->pvalue);
	hashmap__clear(map);
}

void region_forest__exit(struct region_forest *forest)
{
	free_values(&forest->regions);
	free_values(&forest->threads);
}

static struct region *region__new(const struct batch_reader *reader)
{
	return calloc(1, sizeof(struct region) + reader->nr_columns * sizeof(u64));
}

static void region__add(struct region *region, const struct batch_reader *reader, u64 nr_calls)
{
	region->nr_calls += nr_calls;
	for (size_t i = 0; i < reader->nr_columns; i++)
		region->totals[i] += reader->values[i].share ? reader->values[i].count : 0;
}

bool region_forest__add_batch(struct region_forest *forest, const struct batch_reader *reader,
			      struct region **root)
{
	long tid = reader->batch.tid;
	struct place *place = idmap__find(&forest->threads, tid);

	if (!place) {
		place = malloc(sizeof(*place));
		if (!place || hashmap__add(&forest->threads, tid, place)) {
			free(place);
			return false;
		}
	}
	*place = (struct place){ .start = reader->batch.start };
	if (!root)
		return true;
	*root = *root ?: region__new(reader);
	place->last = *root;
	if (*root)
		region__add(*root, reader, 1);
	return *root;
}

static struct region *add_child(struct region_forest *forest, const struct batch_reader *reader,
				const struct region *key)
{
	struct region *region = region__new(reader), *parent = key->parent;

	if (!region)
		return NULL;
	*region = *key;
	if (hashmap__add(&forest->regions, region, region)) {
		free(region);
		return NULL;
	}
	*(parent->child ? &parent->last_child->sibling : &parent->child) = region;
	parent->last_child = region;
	return region;
}

bool region_forest__add_region(struct region_forest *forest, const struct batch_reader *reader)
{
	const struct batch *row = &reader->batch;
	struct place *place = idmap__find(&forest->threads, (long)row->tid);
	struct region key = { .depth = row->depth }, *region;

	if (!place || place->start != row->start) {
		forest->nr_left_out++;
		return true;
	}
	if (!place->last)
		return true;
	while (place->last->depth >= row->depth)
		place->last = place->last->parent;
	key.parent = place->last;
	memcpy(key.name, row->label, sizeof(key.name));

	region = idmap__find(&forest->regions, (long)&key);
	if (key.parent->depth + 1 != row->depth ||
	    (!region && hashmap__size(&forest->regions) == MAX_REGIONS)) {
		forest->nr_left_out++;
		return true;
	}
	region = region ?: add_child(forest, reader, &key);
	if (!region)
		return false;
	region__add(region, reader, row->items);
	place->last = region;
	return true;
}

u64 region__self(const struct region *region, size_t column)
{
	u64 self = region->totals[column];

	/* Counts that were scaled up for multiplexing are rounded, and may overshoot. */
	for (const struct region *child = region->child; child; child = child->sibling)
		self -= min(self, child->totals[column]);
	return self;
}

const struct region *region__next(const struct region *region)
{
	if (region->child)
		return region->child;
	while (region && !region->sibling)
		region = region->parent;
	return region ? region->sibling : NULL;
}
