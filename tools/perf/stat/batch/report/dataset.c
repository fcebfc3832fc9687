// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include <stdlib.h>
#include "common/hash.h"
#include "stat/batch/report/dataset.h"

static struct batch_group *group__new(const struct batch_dataset *dataset, const char *label)
{
	size_t nr_series = dataset->nr_columns + 1;
	struct batch_group *group = calloc(1, sizeof(*group) + nr_series * sizeof(*group->series));

	if (!group)
		return NULL;
	strlcpy(group->label, label, sizeof(group->label));
	group->slowest = calloc(dataset->max_slowest + 1, sizeof(struct kept_batch *));
	if (!group->slowest)
		zfree(&group);
	return group;
}

static void group__delete(const struct batch_dataset *dataset, struct batch_group *group)
{
	if (!group)
		return;
	for (size_t i = 0; i <= dataset->nr_columns; i++)
		strbuf_release(&group->series[i].counts);
	for (unsigned int i = 0; i < group->nr_slowest; i++)
		free(group->slowest[i]);
	strbuf_release(&group->items);
	strbuf_release(&group->probes);
	free(group->slowest);
	free(group->root);
	free(group);
}

struct batch_group *batch_dataset__find(const struct batch_dataset *dataset, const char *label)
{
	return idmap__find(&dataset->by_label, (long)label);
}

static struct batch_group *group_for(struct batch_dataset *dataset, const char *label)
{
	struct batch_group *group = batch_dataset__find(dataset, label), **groups;
	size_t nr = dataset->nr_groups;

	if (group || batch_dataset__is_pooled(dataset))
		return group ?: dataset->groups[MAX_LABELS];
	/* The array doubles at each power of two. */
	groups = nr & (nr - 1) ? dataset->groups :
				 reallocarray(dataset->groups, 2 * nr + 1, sizeof(void *));
	if (!groups)
		return NULL;
	dataset->groups = groups;
	group = group__new(dataset, nr < MAX_LABELS ? label : OTHER_LABELS);
	if (!group)
		return NULL;
	dataset->groups[dataset->nr_groups++] = group;
	return hashmap__add(&dataset->by_label, group->label, group) ? NULL : group;
}

static bool keep_if_slow(const struct batch_dataset *dataset, struct batch_group *group,
			 const struct batch_reader *reader)
{
	size_t by = dataset->slowest_by, size = dataset->nr_columns * sizeof(*reader->values);
	unsigned int place = group->nr_slowest;
	struct kept_batch *kept;

	while (place && reader->values[by].count > group->slowest[place - 1]->values[by].count)
		place--;
	if (place == dataset->max_slowest || !reader->values[by].share)
		return true;

	kept = group->nr_slowest == dataset->max_slowest ? group->slowest[--group->nr_slowest] :
							 malloc(sizeof(*kept) + size);
	if (!kept)
		return false;
	kept->batch = reader->batch;
	memcpy(kept->values, reader->values, size);
	memmove(&group->slowest[place + 1], &group->slowest[place],
		(group->nr_slowest++ - place) * sizeof(struct kept_batch *));
	group->slowest[place] = kept;
	return true;
}

static bool group__add(struct batch_dataset *dataset, struct batch_group *group,
		       const struct batch_reader *reader)
{
	u64 items = reader->batch.items;
	bool ok = !varint__append(&group->items, items) &&
		  !varint__append(&group->probes, reader->batch.probe_ns);

	if (++group->nr > dataset->largest)
		dataset->largest = group->nr;
	group->nr_items += (double)items;
	group->in_process = reader->batch.tid;
	for (size_t i = 0; i < reader->nr_columns; i++) {
		const struct batch_value *value = &reader->values[i];
		struct series *series = &group->series[i];
		u64 count = min_t(u64, value->count, UINT64_MAX - 1);

		ok &= !varint__append(&series->counts, value->share ? count + 1 : 0);
		if (!value->share)
			continue;
		series->nr_counted++;
		series->nr_multiplexed += value->share < FULL_SHARE;
		series->sum_with_items += items ? (double)count : 0;
		series->items += (double)items;
	}
	return ok;
}

static bool add_empty(struct batch_dataset *dataset, const struct batch_reader *reader)
{
	const struct batch *batch = &reader->batch;
	bool in_process = batch->tid;
	struct batch_group *group = dataset->empty[in_process];
	u64 gap = batch->start - dataset->last_empty_start[in_process];

	dataset->last_empty_start[in_process] = batch->start;
	if (group)
		return group__add(dataset, group, reader) &&
		       !varint__append(&group->series[dataset->nr_columns].counts, gap + 1);
	/* The first only starts the clock. Only those between probes have a label. */
	dataset->empty[in_process] = group__new(dataset, batch->label);
	return dataset->empty[in_process];
}

/* The regions that follow go to @group, or nowhere if that is NULL. */
static bool expect_regions(struct batch_dataset *dataset, const struct batch_reader *reader,
			   struct batch_group *group)
{
	return !reader->wants_regions ||
	       region_forest__add_batch(&dataset->forest, reader, group ? &group->root : NULL);
}

static bool add(struct batch_dataset *dataset, const struct batch_reader *reader)
{
	const struct batch *batch = &reader->batch;
	struct batch_group *group;

	if (batch->kind == BATCH__EMPTY)
		return add_empty(dataset, reader);
	if (batch->kind == BATCH__REGION)
		return region_forest__add_region(&dataset->forest, reader);
	if (batch->kind == BATCH__COMPLETE &&
	    !hashmap__find(&dataset->tids, (long)batch->tid, NULL) &&
	    hashmap__add(&dataset->tids, (long)batch->tid, 0L))
		return false;
	if (dataset->label && strcmp(dataset->label, batch->label))
		return expect_regions(dataset, reader, NULL);

	group = group_for(dataset, batch->label);
	if (!group ||
	    !expect_regions(dataset, reader, batch->kind == BATCH__COMPLETE ? group : NULL))
		return false;
	if (batch->kind == BATCH__COMPLETE)
		return group__add(dataset, group, reader) && keep_if_slow(dataset, group, reader);
	group->nr_incomplete++;
	return true;
}

bool batch_dataset__load(struct batch_dataset *dataset, struct batch_reader *reader)
{
	dataset->nr_columns = reader->nr_columns;
	textmap__init(&dataset->by_label);
	idmap__init(&dataset->tids);
	region_forest__init(&dataset->forest);
	while (batch_reader__next(reader)) {
		if (!add(dataset, reader))
			return false;
		if (dataset->stops_at_limit && batch_dataset__is_pooled(dataset))
			break;
	}

	dataset->scratch = calloc(dataset->largest + 1, sizeof(*dataset->scratch));
	return dataset->scratch;
}

void batch_dataset__exit(struct batch_dataset *dataset)
{
	for (size_t i = 0; i < dataset->nr_groups; i++)
		group__delete(dataset, dataset->groups[i]);
	for (size_t i = 0; i < ARRAY_SIZE(dataset->empty); i++)
		group__delete(dataset, dataset->empty[i]);
	hashmap__clear(&dataset->by_label);
	hashmap__clear(&dataset->tids);
	region_forest__exit(&dataset->forest);
	free(dataset->groups);
	free(dataset->scratch);
}

static struct cursor cursor_on(const struct strbuf *bytes)
{
	const u8 *start = (const u8 *)(bytes->buf ?: "");

	return (struct cursor){ .at = start, .end = start + bytes->len };
}

size_t batch_dataset__values(const struct batch_dataset *dataset, const struct batch_group *group,
			     size_t column, unsigned int divisors)
{
	struct cursor counts = cursor_on(&group->series[column].counts);
	struct cursor all_items = cursor_on(&group->items);
	struct cursor probes = cursor_on(&group->probes);
	size_t nr = 0;

	while (counts.at < counts.end) {
		u64 count = varint__get(&counts);
		u64 items = divisors & PER_ITEM ? varint__get(&all_items) : 1;
		u64 probe = divisors & PER_PROBE_NS ? varint__get(&probes) : 1;

		if (count && items && probe)
			dataset->scratch[nr++] = (double)(count - 1) /
						 ((double)items * (double)probe);
	}
	return nr;
}
