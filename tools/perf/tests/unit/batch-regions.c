// SPDX-License-Identifier: GPL-2.0
/* The tree of regions, from random batches whose threads' rows are mixed. */
#include <stdlib.h>
#include "stat/batch/report/regions.h"
#include "unit.h"

#define NR_THREADS	4
#define NR_NAMES	3
#define MAX_DEPTH	4
/* A path is a number, with one digit from 1 to NR_NAMES for each level. */
#define BASE		(NR_NAMES + 1)
#define NR_PATHS	(BASE * BASE * BASE * BASE)

struct row {
	u32	depth, name;
	u64	calls, total;
};

struct script {
	struct row	rows[NR_PATHS];
	size_t		nr, next;
	u64		start;
	bool		is_ignored;
};

static struct {
	u64	calls, total, self;
} truth[NR_PATHS];

/* Returns the total. NOLINTNEXTLINE(misc-no-recursion) */
static u64 invent(struct script *script, u32 path, u32 depth)
{
	struct row *row = &script->rows[script->nr++];
	u32 self = unit__random(1000), first = unit__random(NR_NAMES);

	*row = (struct row){ depth, path % BASE, depth ? 1 + unit__random(5) : 1, self };
	for (u32 i = 0; depth < MAX_DEPTH && i < NR_NAMES; i++) {
		if (unit__random(2))
			row->total += invent(script, path * BASE + 1 + (first + i) % NR_NAMES,
					     depth + 1);
	}
	if (!script->is_ignored) {
		truth[path].calls += row->calls;
		truth[path].total += row->total;
		truth[path].self += self;
	}
	return row->total;
}

static void play(struct region_forest *forest, struct region **root, struct script *script, u32 tid)
{
	const struct row *row = &script->rows[script->next++];
	struct batch_value value = { row->total, FULL_SHARE };
	struct batch_reader reader = {
		.nr_columns = 1, .values = &value,
		.batch = {
			.tid = tid, .start = script->start, .depth = row->depth,
			.items = row->calls, .label = { (char)('0' + row->name) },
		},
	};

	CHECK(row->depth ? region_forest__add_region(forest, &reader) :
	      region_forest__add_batch(forest, &reader, script->is_ignored ? NULL : root));
}

static u32 path_of(const struct region *region)
{
	u32 path = 0;

	for (u32 place = 1; region->depth; region = region->parent, place *= BASE)
		path += place * (region->name[0] - '0');
	return path;
}

UNIT_TEST(batch_regions_add_up)
{
	static struct script scripts[NR_THREADS];
	struct region_forest forest = {};
	struct region *root = NULL;

	region_forest__init(&forest);
	for (u64 time = 1; time < 20000; time++) {
		u32 tid = unit__random(NR_THREADS);
		struct script *script = &scripts[tid];

		if (script->next == script->nr) {
			*script = (struct script){ .start = time, .is_ignored = !unit__random(5) };
			invent(script, 0, 0);
		}
		play(&forest, &root, script, tid);
	}
	for (u32 tid = 0; tid < NR_THREADS; tid++) {
		while (scripts[tid].next < scripts[tid].nr)
			play(&forest, &root, &scripts[tid], tid);
	}

	for (const struct region *region = root; region; region = region__next(region)) {
		u32 path = path_of(region);

		CHECK_EQ(region->nr_calls, truth[path].calls);
		CHECK_EQ(region->totals[0], truth[path].total);
		CHECK_EQ(region__self(region, 0), truth[path].self);
		truth[path].calls = 0;
	}
	for (u32 path = 0; path < NR_PATHS; path++)
		CHECK_EQ(truth[path].calls, 0);
	CHECK_EQ(forest.nr_left_out, 0);
	region_forest__exit(&forest);
	free(root);
}
