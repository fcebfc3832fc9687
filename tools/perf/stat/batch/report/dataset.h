/* SPDX-License-Identifier: GPL-2.0 */
/* A file's batches, sorted by label and held compactly for exact statistics. */
#ifndef __PERF_STAT_BATCH_REPORT_DATASET_H
#define __PERF_STAT_BATCH_REPORT_DATASET_H

#include "stat/batch/file/reader.h"
#include "util/hashmap.h"

#define MAX_LABELS	100000
/* Where those past the limit go. It is too long to be a label. */
#define OTHER_LABELS	"(all labels after the first 100000; --label shows any of them alone)"

struct series {
	/* A varint for each batch: 0 if it was not counted, else the count plus one. */
	struct strbuf	counts;
	u64		nr_counted, nr_multiplexed;
	/* Over the counted batches that had items. */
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
	/* Whether the last came from libperfctl. */
	bool			in_process;
	/* A varint for each batch. */
	struct strbuf		items, probes;
	/* The largest first. */
	struct kept_batch	**slowest;
	unsigned int		nr_slowest;
	struct series		series[];
};

struct batch_dataset {
	/* Set by the caller: the only label to take, if any, and which batches to keep whole. */
	const char		*label;
	unsigned int		max_slowest;
	size_t			slowest_by;
	/* Set by the caller: to stop reading at a label past the limit. */
	bool			stops_at_limit;

	size_t			nr_columns;
	/* In the order of their first batch. */
	struct batch_group	**groups;
	size_t			nr_groups;
	struct hashmap		by_label;
	/* The threads that completed a batch, of any label. */
	struct hashmap		tids;
	/* The empty batches, by in_process. Their "items" are the times from one to the next. */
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
	return *group->label ? group->label : "(no label)";
}

static inline bool batch_dataset__is_pooled(const struct batch_dataset *dataset)
{
	return dataset->nr_groups > MAX_LABELS;
}

enum divisor {
	PER_BATCH,
	PER_ITEM	= 1,
	PER_PROBE_NS	= 2,
};

/* These fill @scratch in the batches' order, and return how many values there are. */
size_t batch_dataset__values(const struct batch_dataset *dataset, const struct batch_group *group,
			     size_t column, unsigned int divisors);
size_t batch_dataset__items(const struct batch_dataset *dataset, const struct batch_group *group);

#endif /* __PERF_STAT_BATCH_REPORT_DATASET_H */
