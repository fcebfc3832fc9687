/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Prints counts that perf stat has not read itself. They are loaded into its own structures,
 * so scaling, aggregation, metrics and formats are upstream's. Those structures are shared,
 * so only one thread may load and print.
 */
#ifndef __PERF_STAT_ROWS_H
#define __PERF_STAT_ROWS_H

#include <stdio.h>
#include "stat/cell.h"
#include "stat/display.h"
#include "stat/metrics.h"
#include "util/counts.h"

/* After stat_rows__init(), nothing else may use the events' counts and statistics. */
struct stat_rows {
	struct evlist		*evlist;
	struct target		*target;
	/* A copy that prints into @text: unbuffered stderr would get a write for each field. */
	struct perf_stat_config	config;
	struct stat_row_style	style;
	struct compiled_metric	*metrics;
	char			*text;
	size_t			len;
	FILE			*output;
	/* A row has been loaded; and it had events that perf stat adds to others. */
	bool			is_loaded, has_aliases;
};

static inline struct perf_counts_values stat_cell__counts(struct stat_cell cell)
{
	return (struct perf_counts_values){ .val = cell.val, .ena = cell.ena, .run = cell.run };
}

/* With a coarse clock, a task can count in no time at all. Scaling would make that count 0. */
static inline struct perf_counts_values stat_cell__scalable(struct stat_cell cell)
{
	bool timeless = cell.val && !cell.ena;

	return stat_cell__counts(stat_cell__sum(cell, (struct stat_cell){ 0, timeless, timeless }));
}

/* Whether the kernel counts it, unlike a tool event or an unsupported one. */
bool evsel__has_counter(const struct evsel *evsel);
bool evsel__is_duration(const struct evsel *evsel);
/* The event's part of a row, and the length of a whole row. */
size_t evsel__first_cell(struct evsel *evsel);
size_t evsel__nr_cells(struct evsel *evsel);
size_t evlist__nr_cells(struct evlist *evlist);
/* Copies the @cells of an event that counts on CPUs into one of its sets of @counts. */
void evsel__set_counts(struct evsel *evsel, struct perf_counts *counts,
		       const struct stat_cell *cells);

/* The events must be open. All that return int give 0 or a negative errno. */
int stat_rows__init(struct stat_rows *rows, struct evlist *evlist, struct target *target,
		    const struct perf_stat_config *config);
void stat_rows__exit(struct stat_rows *rows);

/*
 * Adds the event's counts, which start at the cell @first of @row, to evsel->stats->aggr.
 * Returns the index of the next event's first cell.
 */
typedef size_t stat_aggregate_fn(struct stat_rows *rows, struct evsel *evsel, const void *row,
				 size_t first);

/* Loads a row with the caller's aggregation, then merges events as perf stat does. */
void stat_rows__aggregate(struct stat_rows *rows, stat_aggregate_fn *aggregate, const void *row);
/* Loads what was counted over @duration, with perf stat's own scaling and aggregation. */
void stat_rows__load(struct stat_rows *rows, const struct stat_cell *cells, u64 duration);

/* Prints the loaded row after the style's prefix, or else after @time. It is buffered. */
int stat_rows__print(struct stat_rows *rows, u64 time);
/* Returns its text for the time 0 instead, followed by @padding zeroes; or NULL. Free it. */
char *stat_rows__print_aside(struct stat_rows *rows, int padding);
/* Adds a row that the caller has formatted. */
int stat_rows__put(struct stat_rows *rows, const char *text, size_t len);
/* Prints it as perf stat's final total, with @title in place of the command, and flushes. */
int stat_rows__print_total(struct stat_rows *rows, const char *title);
int stat_rows__flush(struct stat_rows *rows);

#endif /* __PERF_STAT_ROWS_H */
