/* SPDX-License-Identifier: GPL-2.0 */
/* Counts in, perf stat's rows out. */
#ifndef __PERF_STAT_ROWS_H
#define __PERF_STAT_ROWS_H

#include <stdio.h>
#include "stat/cell.h"
#include "util/counts.h"
#include "util/stat.h"

struct target;

/* Once it is set up, the events' counts and statistics are its own. */
struct stat_rows {
	struct evlist		*evlist;
	struct target		*target;
	/* A copy, whose output is the text below: stderr would get a write for each field. */
	struct perf_stat_config	config;
	char			*text;
	size_t			len;
	FILE			*output;
	/* In place of the command, over a total. */
	const char		*title;
};

/* With a coarse clock, a task can count in no time at all. Scaling would make that 0. */
static inline struct perf_counts_values stat_cell__values(const struct stat_cell *cell)
{
	bool timeless = cell->val && !cell->ena;

	return (struct perf_counts_values){
		.val = cell->val, .ena = cell->ena + timeless, .run = cell->run + timeless,
	};
}

/* It is open in the kernel. */
bool evsel__has_counter(const struct evsel *evsel);
size_t evsel__nr_cells(struct evsel *evsel);
size_t evlist__nr_cells(struct evlist *evlist);

/* The events must be open. @heading stands over the prefix. Returns 0 or a negative errno. */
int stat_rows__init(struct stat_rows *rows, struct evlist *evlist, struct target *target,
		    const struct perf_stat_config *config, const char *heading);
void stat_rows__exit(struct stat_rows *rows);

/*
 * Scales and aggregates what was counted over @duration, into each event's stats.
 * A cell with no time enabled is a count of 0; only an unread one is "not counted".
 */
void stat_rows__load(struct stat_rows *rows, const struct stat_cell *cells, u64 duration);
/* These print what was loaded, with @prefix or @time at the start of each line. */
void stat_rows__print(struct stat_rows *rows, const char *prefix);
void stat_rows__print_interval(struct stat_rows *rows, struct timespec time);
void stat_rows__print_total(struct stat_rows *rows, const char *prefix, const char *title);
/* Writes what was printed. Returns 0 or a negative errno. */
int stat_rows__flush(struct stat_rows *rows);

#endif /* __PERF_STAT_ROWS_H */
