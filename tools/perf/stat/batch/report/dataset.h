/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Holds a file's batches in memory, by label. It keeps every value, as a varint, so that
 * percentiles are exact.
 */
#ifndef __PERF_STAT_BATCH_REPORT_DATASET_H
#define __PERF_STAT_BATCH_REPORT_DATASET_H

#include "stat/batch/report/regions.h"
#include "util/hashmap.h"

#define NO_LABEL	"(no label)"
#define MAX_LABELS	100000
/* The group of all labels past the limit. Its name is too long to be a real label. */
#define OTHER_LABELS	"(all labels after the first 100000; --label shows any of them alone)"

/* One column of one label. */
struct series {
	/* A varint for each batch: 0 if it was not counted, else the count plus one. */
	struct strbuf	counts;
	u64		nr_counted, nr_multiplexed;
	/* The sums of the counts and of the items, over the counted batches that had items. */
	double		sum_with_items, items;
};

struct kept_batch {
	struct batch		batch;
	struct batch_value	values[];
};

/* The complete batches of one label. */
struct batch_group {
	char			label[sizeof(OTHER_LABELS)];
	u64			nr, nr_incomplete;
	double			nr_items;
	/* Whether its last batch came from libperfctl, and not from the control fd. */
	bool			in_process;
	/* Each batch's items and its speed probe, as varints. */
	struct strbuf		items, probes;
	/* The batches with the largest values in the column slowest_by, in falling order. */
	struct kept_batch	**slowest;
	unsigned int		nr_slowest;
	/* The tree of its regions, if the reader wants regions. */
	struct region		*root;
	/* One for each column, and one more: for empty batches, the times between starts. */
	struct series		series[];
};

struct batch_dataset {
	/* Set by the caller: the only label to take, if any, and which slow batches to keep. */
	const char		*label;
	unsigned int		max_slowest;
	size_t			slowest_by;
	/* Set by the caller: stop reading at the first label past MAX_LABELS. */
	bool			stops_at_limit;

	size_t			nr_columns;
	/* In the order of their first batch. */
	struct batch_group	**groups;
	size_t			nr_groups;
	struct hashmap		by_label;
	/* The threads that completed a batch, of any label. */
	struct hashmap		tids;
	struct region_forest	forest;
	/* The empty batches, indexed by in_process. */
	struct batch_group	*empty[2];
	u64			last_empty_start[2];
	/* Room for the values of the largest group, and its size. */
	double			*scratch;
	u64			largest;
};

/* Reads to the end, or to the reader's problem. False if memory is short. */
bool batch_dataset__load(struct batch_dataset *dataset, struct batch_reader *reader);
void batch_dataset__exit(struct batch_dataset *dataset);
struct batch_group *batch_dataset__find(const struct batch_dataset *dataset, const char *label);

static inline const char *batch_group__title(const struct batch_group *group)
{
	return *group->label ? group->label : NO_LABEL;
}

/* Whether there were over MAX_LABELS labels, so that the last group has all the others. */
static inline bool batch_dataset__is_pooled(const struct batch_dataset *dataset)
{
	return dataset->nr_groups > MAX_LABELS;
}

/* Flags for what to divide each value by. */
enum divisor {
	PER_BATCH,
	PER_ITEM	= 1,
	PER_PROBE_NS	= 2,
};

/*
 * Fills @scratch in the batches' order, and returns how many values there are. It leaves out
 * batches that have no count, or a divisor of 0.
 */
size_t batch_dataset__values(const struct batch_dataset *dataset, const struct batch_group *group,
			     size_t column, unsigned int divisors);

#endif /* __PERF_STAT_BATCH_REPORT_DATASET_H */
