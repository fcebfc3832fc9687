// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <math.h>
#include "common/array.h"
#include "wall/alloc.h"
#include "wall/rows.h"

static u32 hash_key(const struct wall_key *key)
{
	u64 hash = (size_t)key->thread + 31 * (size_t)key->other + 127 * (size_t)key->stack +
		   509 * (size_t)key->waker_stack + 2039 * (size_t)key->via +
		   4093 * (size_t)key->end + 8191 * (size_t)key->comm + 2UL * key->state +
		   key->is_pool;

	return hash * 0x9e3779b97f4a7c15ULL >> 32;
}

static bool has_key(const void *all, u32 id, const void *key)
{
	return !memcmp(&((struct wall_row *const *)all)[id - 1]->key, key, sizeof(struct wall_key));
}

void wall_rows__init(struct wall_rows *rows)
{
	*rows = (struct wall_rows){};
}

void wall_rows__exit(struct wall_rows *rows)
{
	for (size_t i = 0; i < rows->nr; i++)
		free(rows->all[i]);
	free(rows->all);
	hash_index__clear(&rows->by_key);
}

struct wall_row *wall_rows__find(const struct wall_rows *rows, const struct wall_key *key)
{
	u32 id = hash_index__find(&rows->by_key, hash_key(key), has_key, rows->all, key);

	return id ? rows->all[id - 1] : NULL;
}

static void append(struct wall_rows *rows, struct wall_row *row)
{
	wall__need_memory(array__make_room(&rows->all, &rows->capacity, rows->nr));
	rows->all[rows->nr++] = row;
	wall__need_memory(hash_index__add(&rows->by_key, hash_key(&row->key), rows->nr));
}

void wall_row__add(struct wall_row *row, const struct wall_row *part)
{
	row->ns += part->ns;
	row->count += part->count;
	row->weight += part->weight;
	row->weight_of_count += part->weight_of_count;
	if (row->other != part->other)
		row->other = row->key.other;
	if (row->via != part->via)
		row->via = row->key.via;
	if (row->end != part->end)
		row->end = row->key.end;
}

struct wall_row *wall_rows__add(struct wall_rows *rows, const struct wall_row *part)
{
	struct wall_row *row = wall_rows__find(rows, &part->key);

	if (row) {
		wall_row__add(row, part);
		return row;
	}
	row = wall__or_exit(malloc(sizeof(*row)));
	*row = *part;
	append(rows, row);
	return row;
}

static void make_pool(const struct wall_rows *rows, struct wall_key *key)
{
	if (rows->pools_all)
		*key = (struct wall_key){ .state = key->state };
	key->stack = NULL;
	key->waker_stack = NULL;
	key->is_pool = true;
}

void wall_rows__add_span(struct wall_rows *rows, struct wall_row *part, u64 length, u32 weight,
			 struct wall_row **guess)
{
	bool is_run = part->key.state == WALL__RUNNING;

	if (weight > SCHED_WEIGHT_OWN) {
		struct wall_row sample = *part;

		sample.ns = 0;
		sample.count = is_run ? part->count : 0;
		sample.weight = (double)weight * part->ns / length;
		sample.weight_of_count = part->count * weight / length;
		wall_rows__add(rows, &sample);
	}
	if (weight != SCHED_WEIGHT_OWN)
		make_pool(rows, &part->key);
	if (is_run)
		part->count = 0;
	if (*guess && !memcmp(&(*guess)->key, &part->key, sizeof(part->key)))
		wall_row__add(*guess, part);
	else
		*guess = wall_rows__add(rows, part);
}

static struct wall_row *pool_of(const struct wall_rows *rows, const struct wall_row *row)
{
	struct wall_key key = row->key;

	make_pool(rows, &key);
	return !row->key.is_pool && row->weight > 0 ? wall_rows__find(rows, &key) : NULL;
}

static void give_share(struct wall_row *row, const struct wall_row *pool)
{
	const struct wall_row *names = pool->key.thread || pool->key.comm ? pool : row;
	struct wall_row share = {
		.other = names->other, .via = names->via, .end = names->end,
		.ns = llround(pool->ns * (row->weight / pool->weight)),
	};

	if (pool->weight_of_count > 0)
		share.count = pool->count * row->weight_of_count / pool->weight_of_count;
	wall_row__add(row, &share);
}

/* A pool that has no samples keeps its time, with no stack. */
static bool dissolve_pool(struct wall_row *row, void *ctx)
{
	const struct wall_rows *rows = ctx;
	bool is_shared = row->key.is_pool && (row->weight > 0 || rows->pools_all);

	row->key.is_pool = false;
	row->weight = 0;
	row->weight_of_count = 0;
	return !is_shared;
}

void wall_rows__share_out(struct wall_rows *rows)
{
	for (size_t i = 0; i < rows->nr; i++) {
		struct wall_row *row = rows->all[i], *pool = pool_of(rows, row);

		if (pool) {
			pool->weight += row->weight;
			pool->weight_of_count += row->weight_of_count;
		}
	}
	for (size_t i = 0; i < rows->nr; i++) {
		struct wall_row *row = rows->all[i], *pool = pool_of(rows, row);

		if (pool)
			give_share(row, pool);
	}
	wall_rows__regroup(rows, dissolve_pool, rows);
}

void wall_rows__regroup(struct wall_rows *rows, wall_regroup_fn *change, void *ctx)
{
	size_t nr = rows->nr;

	/* The list is rewritten in place. It never grows past the row that is being read. */
	hash_index__clear(&rows->by_key);
	rows->nr = 0;
	for (size_t i = 0; i < nr; i++) {
		struct wall_row *row = rows->all[i];
		bool is_kept = change(row, ctx);
		struct wall_row *same = is_kept ? wall_rows__find(rows, &row->key) : NULL;

		if (same)
			wall_row__add(same, row);
		if (is_kept && !same)
			append(rows, row);
		else
			free(row);
	}
}

static int longest_first(const void *a, const void *b)
{
	u64 left = (*(struct wall_row *const *)a)->ns, right = (*(struct wall_row *const *)b)->ns;

	return (left < right) - (left > right);
}

void wall_rows__sort(struct wall_rows *rows)
{
	size_t nr = rows->nr;

	if (nr)
		qsort(rows->all, nr, sizeof(void *), longest_first);
	hash_index__clear(&rows->by_key);
	rows->nr = 0;
	for (size_t i = 0; i < nr; i++) {
		if (rows->all[i]->ns)
			append(rows, rows->all[i]);
		else
			free(rows->all[i]);
	}
}
