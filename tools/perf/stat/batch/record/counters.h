/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Measures the control fd's batches on perf stat's own counters, in the main thread. The
 * counters stay enabled. A boundary is one reading of them all, which can end one batch and
 * begin the next.
 */
#ifndef __PERF_STAT_BATCH_RECORD_COUNTERS_H
#define __PERF_STAT_BATCH_RECORD_COUNTERS_H

#include "stat/batch/batch.h"
#include "stat/cell.h"

struct evlist;
struct evsel;

struct batch_event {
	struct evsel	*evsel;
	/* A copy of the name that the user gave, as printing may change the event's own. */
	char		*name;
	/* The leader of its group in the kernel. With @regrouped, the user gave no group. */
	struct evsel	*read_with;
	bool		regrouped;
	size_t		first_cell, nr_cells;
	/* Whether it counts for the open batch now, and whether it has at any time. */
	bool		on, was_on;
};

struct batch_counters {
	struct evlist		*evlist;
	/* The tasks run already, and their new children inherit the events. */
	bool			may_fork;
	/* One with no evsel follows the last. */
	struct batch_event	*events;
	size_t			nr_events, nr_cells;
	/* The last two readings, and what the open batch has counted up to the last. */
	struct stat_cell	*before, *after, *counted;
	u64			*words;
	/* The time of the last reading. */
	u64			time;
	/* The least time that a reading has taken, or 0. */
	u64			quickest;
	/* If not 0, each reading enables the counters again, up to the first after this time. */
	u64			enables_until;

	bool			open;
	struct batch		batch;
};

/* Call this before the events are opened, and batch_counters__start() after. 0 or -errno. */
int batch_counters__init(struct batch_counters *counters, struct evlist *evlist, bool may_fork);
/* For a running process: a thread that ends while the events are opened is left out. */
int batch_counters__let_threads_end(struct batch_counters *counters);
/* Before @evsel is opened: makes it the leader, if that of a group of ours has failed to open. */
void batch_counters__replace_leader(struct batch_counters *counters, struct evsel *evsel);
int batch_counters__start(struct batch_counters *counters);
void batch_counters__exit(struct batch_counters *counters);

/* Call it once, before the first reading. */
void batch_counters__enable(struct batch_counters *counters);
/* Reads the counters for a boundary. The calls below act at the latest boundary. */
void batch_counters__read(struct batch_counters *counters);
/* Begins a batch, with no event on. */
void batch_counters__begin(struct batch_counters *counters, enum batch_kind kind,
			   const char *label);
/* Ends the batch, and leaves the result in @batch and @counted. */
void batch_counters__end(struct batch_counters *counters);
/* Turns an event on or off: a leader with its group, and "" all. False if none is left on. */
bool batch_counters__switch(struct batch_counters *counters, const char *name, bool on);

#endif /* __PERF_STAT_BATCH_RECORD_COUNTERS_H */
