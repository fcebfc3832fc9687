/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a perf.data file into a struct usage, and what its header says of the snapshot. */
#ifndef __PERF_SNAPSHOT_EXPLAIN_READER_H
#define __PERF_SNAPSHOT_EXPLAIN_READER_H

#include "common/snapshot-header.h"
#include "snapshot/explain/usage.h"
#include "util/hashmap.h"

struct explain_input {
	struct usage		usage;
	/* All zeroes if the file is no snapshot. */
	struct snapshot_header	header;
	/* The time of day at the start of @usage, or 0. */
	u64			wall_start;
	u64			nr_lost;
	/* It has the scheduler's records, which perf wall can read. */
	bool			has_schedule;
	/* The file is damaged, and @usage ends there. */
	bool			is_partial;
	/* Owns the subjects' names. */
	struct hashmap		names;
};

/* Returns 0, or non-zero after a message. Call explain_input__exit() in either case. */
int explain_input__read(struct explain_input *input, const char *path, bool force);
void explain_input__exit(struct explain_input *input);

#endif /* __PERF_SNAPSHOT_EXPLAIN_READER_H */
