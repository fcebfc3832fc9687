/* SPDX-License-Identifier: GPL-2.0 */
/* Writes rows to the file of perf stat record. */
#ifndef __PERF_STAT_LEADER_STORE_H
#define __PERF_STAT_LEADER_STORE_H

#include <perf/event.h>
#include "stat/leader/row.h"

/*
 * A row is stock's STAT records and a STAT_ROUND record. Stock leaves their header.misc 0
 * and ignores it. We put the cell's mark there in the first, and this version in the second.
 */
#define LEADER_ROUND_VERSION 1

/* Readers go by a record's size, so they skip what follows @round. Older files lack it. */
struct leader_round {
	struct perf_record_stat_round	round;
	u64				start;
	struct leader_stamp		stamps[];
};

struct evlist;
struct perf_data;

struct leader_store {
	struct perf_data	*data;
	u64			*bytes_written;
	/* For each cell that is stored, a record to copy and the cell's index in a row. */
	struct perf_record_stat	*records;
	size_t			*cells, nr;
	char			*buffer;
	size_t			len;
};

/* These return 0 or a negative errno. */
int leader_store__init(struct leader_store *store, struct evlist *evlist, struct perf_data *data,
		       u64 *bytes_written);
int leader_store__add(struct leader_store *store, const struct leader_row *row);
int leader_store__flush(struct leader_store *store);
void leader_store__exit(struct leader_store *store);

#endif /* __PERF_STAT_LEADER_STORE_H */
