/* SPDX-License-Identifier: GPL-2.0 */
/* Sums the regions of a file's batches into one tree for each label. */
#ifndef __PERF_STAT_BATCH_REPORT_REGIONS_H
#define __PERF_STAT_BATCH_REPORT_REGIONS_H

#include "stat/batch/file/reader.h"
#include "util/hashmap.h"

#define MAX_REGIONS 100000

/* A root stands for the label's batches themselves. It has depth 0 and no name. */
struct region {
	/* Children are in the order in which they first occurred. */
	struct region	*parent, *child, *last_child, *sibling;
	char		name[LABEL_MAX + 1];
	u32		depth;
	u64		nr_calls;
	/* One for each column. It includes the children's. */
	u64		totals[];
};

struct region_forest {
	/* All regions but the roots, by parent and name. */
	struct hashmap	regions;
	/* By tid, where the thread's next region belongs. */
	struct hashmap	threads;
	/* Rows that had no batch or parent, or were past MAX_REGIONS. */
	u64		nr_left_out;
};

void region_forest__init(struct region_forest *forest);
void region_forest__exit(struct region_forest *forest);
/*
 * These take the reader's row, and return false if memory is short. A batch and its regions
 * go to *@root, which is made if need be and is the caller's to free. NULL ignores them.
 */
bool region_forest__add_batch(struct region_forest *forest, const struct batch_reader *reader,
			      struct region **root);
bool region_forest__add_region(struct region_forest *forest, const struct batch_reader *reader);

/* The total less the children's totals. */
u64 region__self(const struct region *region, size_t column);
/* The next in its tree, with parents before their children, or NULL. */
const struct region *region__next(const struct region *region);

#endif /* __PERF_STAT_BATCH_REPORT_REGIONS_H */
