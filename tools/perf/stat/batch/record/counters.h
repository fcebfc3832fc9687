/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_STAT_BATCH_RECORD_COUNTERS_H
#define __PERF_STAT_BATCH_RECORD_COUNTERS_H

#include "stat/batch/batch.h"
#include "stat/cell.h"

struct evlist;
struct evsel;

struct batch_event {
	struct evsel	*evsel;
	/* As the user gave it; printing may change the event's own. */
	char		*name;
	/* Its group in the kernel, which may be one of our making. */
	struct evsel	*read_with;
	bool		regrouped;
	size_t		first_cell, nr_cells;
	/* Whether it counts for the open batch now, and whether it has at any time. */
	bool		on, was_on;
};

/*
 * Measures the control fd's batches on perf stat's own counters. These stay
 * enabled, and a boundary is one reading, which can end a batch and begin the next.
 */
struct batch_counters {
	struct evlist		*evlist;
	struct batch_event	*events;
	size_t			nr_events, nr_cells;
	/* The last two readings, and what the open batch has counted up to the last. */
	struct stat_cell	*before, *after, *counted;
	u64			*words;
	/* Of the last reading. */
	u64			time;
	/* The least time that a reading has taken, or 0. */
	u64			quickest;

	bool			open;
	struct batch		batch;
};

/* Before the events are opened, and after. They return 0 or a negative errno. */
int batch_counters__init(struct batch_counters *counters, struct evlist *evlist);
int batch_counters__start(struct batch_counters *counters);
void batch_counters__exit(struct batch_counters *counters);

/* Fixes a boundary. The calls below act at the last one. */
void batch_counters__read(struct batch_counters *counters);
/* Begins with no event on. */
void batch_counters__begin(struct batch_counters *counters, enum batch_kind kind,
			   const char *label);
/* Leaves the result in @batch and @counted. */
void batch_counters__end(struct batch_counters *counters);
/* A leader takes its group along, and "" is all events. False if none is left on. */
bool batch_counters__switch(struct batch_counters *counters, const char *name, bool on);
bool batch_counters__has_event(const struct batch_counters *counters, const char *name);

#endif /* __PERF_STAT_BATCH_RECORD_COUNTERS_H */
