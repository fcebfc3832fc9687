// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>
#include "common/clock.h"
#include "common/json.h"
#include "stat/leader/table.h"
#include "stat/leader/tally.h"
#include "util/counts.h"
#include "util/cpumap.h"
#include "util/evlist.h"
#include "util/evsel.h"

#define FLUSH_SIZE (256UL * 1024)

static struct table *table_of(struct perf_stat_config *config)
{
	return container_of(config, struct table, rows.config);
}

/* As members of perf's own object: before its first one, or after its last. */
static void print_json_marks(struct table *table, bool are_last)
{
	struct json json = { .is_spaced = true, .needs_comma = are_last };

	for (int i = TICK__MISSED; i < TICK__NR_MARKS; i++) {
		if (table->marks[i])
			json__u64(&json, tick_mark__names[i], table->marks[i]);
		table->marks[i] = 0;
	}
	if (!json.text.len)
		return;
	if (!are_last)
		json__comma(&json);
	fputs(json.text.buf, table->rows.config.output);
	json__exit(&json);
}

static void print_marks(struct table *table, const char *opening)
{
	FILE *output = table->rows.config.output;
	const char *before = opening;

	for (int i = TICK__MISSED; i < TICK__NR_MARKS; i++) {
		if (!table->marks[i])
			continue;
		fprintf(output, "%s%u %s", before, table->marks[i], tick_mark__names[i]);
		before = " ";
		table->marks[i] = 0;
	}
	if (before != opening)
		fputc(']', output);
}

static void begin_count(struct perf_stat_config *config, struct evsel *evsel, int aggr_idx)
{
	const struct table_line *line = (struct table_line *)evsel->priv + aggr_idx;
	struct table *table = table_of(config);

	walltime_nsecs_stats.mean = (double)line->duration;
	for (int i = TICK__MISSED; i < TICK__NR_MARKS; i++)
		table->marks[i] = max(table->marks[i], line->marks[i]);
	if (config->json_output && !config->metric_only)
		print_json_marks(table, false);
}

/* In CSV the mark goes into the last column, so that all lines have the same columns. */
static void end_line(struct perf_stat_config *config)
{
	if (config->json_output)
		print_json_marks(table_of(config), true);
	else
		print_marks(table_of(config), config->csv_output ? "[" : " [");
}

static int find_aggregate(struct perf_stat_config *config, struct perf_cpu cpu)
{
	struct aggr_cpu_id id = config->aggr_get_id(config, cpu);
	int idx;

	cpu_aggr_map__for_each_idx(idx, config->aggr_map) {
		if (aggr_cpu_id__equal(&id, &config->aggr_map->map[idx]))
			return idx;
	}
	return -1;
}

int table__init(struct table *table, struct evlist *evlist, struct target *target,
		const struct perf_stat_config *config)
{
	size_t nr_cells = evlist__nr_cells(evlist), nr_aggr = config->aggr_map->nr;
	struct table_line *lines;
	struct evsel *evsel;
	struct perf_cpu cpu;
	int idx;

	*table = (struct table){
		.before		= calloc(nr_cells + 1, sizeof(*table->before)),
		.aggr_idx	= calloc(nr_cells + 1, sizeof(*table->aggr_idx)),
		.lines		= calloc(evlist->core.nr_entries * nr_aggr + 1, sizeof(*lines)),
	};
	if (!table->before || !table->aggr_idx || !table->lines ||
	    stat_rows__init(&table->rows, evlist, target, config, "time"))
		return -ENOMEM;
	table->rows.config.row_count = begin_count;
	table->rows.config.row_end = end_line;

	lines = table->lines;
	nr_cells = 0;
	evlist__for_each_entry(evlist, evsel) {
		evsel->priv = lines;
		lines += nr_aggr;
		perf_cpu_map__for_each_cpu(cpu, idx, evsel__cpus(evsel))
			table->aggr_idx[nr_cells++] = find_aggregate(&table->rows.config, cpu);
	}
	return 0;
}

void table__exit(struct table *table)
{
	stat_rows__exit(&table->rows);
	free(table->before);
	free(table->aggr_idx);
	free(table->lines);
}

/*
 * Not perf_stat_process_counter(): that searches all aggregates for each CPU, and drops
 * the counts of a whole core or socket if one of its CPUs has none.
 */
static void aggregate(struct table *table, struct evsel *evsel, const struct leader_row *row,
		      size_t first)
{
	struct perf_stat_evsel *stats = evsel->stats;
	struct table_line *lines = evsel->priv;
	size_t end = first + evsel__nr_cpus(evsel);

	memset(lines, 0, stats->nr_aggr * sizeof(*lines));
	for (size_t i = first; i < end; i++) {
		const struct stat_cell *cell = &row->cells[i], *before = &table->before[i];
		struct perf_counts_values count = {
			.val = cell->val - (evsel->snapshot ? 0 : before->val),
			.ena = cell->ena - before->ena,
			.run = cell->run - before->run,
		};
		int idx = table->aggr_idx[i];

		if (idx < 0)
			continue;
		perf_counts_values__scale(&count, table->rows.config.scale, NULL);
		stats->aggr[idx].nr++;
		stats->aggr[idx].counts.val += count.val;
		stats->aggr[idx].counts.ena += count.ena;
		stats->aggr[idx].counts.run += count.run;
		lines[idx].nr_counted += count.ena > 0;
		lines[idx].marks[row->marks[i]]++;
	}
	for (int i = 0; i < stats->nr_aggr; i++) {
		/* These are not enabled for the time that passes. */
		if (evsel->cgrp || evsel__is_tool(evsel) || !lines[i].nr_counted)
			lines[i].duration = row->time - table->time;
		else
			lines[i].duration = stats->aggr[i].counts.ena / lines[i].nr_counted;
	}
}

/* Upstream knows which one CPU stands for each package. */
static void count_packages_once(struct table *table, struct evsel *evsel,
				const struct stat_cell *cells)
{
	memset(evsel->stats->aggr, 0, evsel->stats->nr_aggr * sizeof(*evsel->stats->aggr));
	for (int i = 0; i < evsel__nr_cpus(evsel); i++) {
		*perf_counts(evsel->counts, i, 0) = (struct perf_counts_values){
			.val = cells[i].val, .ena = cells[i].ena, .run = cells[i].run,
		};
	}
	perf_stat_process_counter(&table->rows.config, evsel);
}

int table__add(struct table *table, const struct leader_row *row)
{
	struct stat_rows *rows = &table->rows;
	struct evsel *evsel;
	size_t first = 0;

	evlist__reset_aggr_stats(rows->evlist);
	evlist__for_each_entry(rows->evlist, evsel) {
		aggregate(table, evsel, row, first);
		if (evsel->per_pkg)
			count_packages_once(table, evsel, row->cells + first);
		first += evsel__nr_cpus(evsel);
	}
	perf_stat_merge_counters(&rows->config, rows->evlist);
	perf_stat_process_percore(&rows->config, rows->evlist);
	memcpy(table->before, row->cells, row->nr * sizeof(*row->cells));
	table->time = row->time;

	stat_rows__print_interval(rows, timespec__from_ns(row->time));
	return rows->len >= FLUSH_SIZE || rows->config.interval_clear ? table__flush(table) : 0;
}

int table__flush(struct table *table)
{
	return table->rows.len ? stat_rows__flush(&table->rows) : 0;
}
