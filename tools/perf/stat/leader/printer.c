// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>
#include "common/compat.h"
#include "common/json.h"
#include "stat/leader/missing.h"
#include "stat/leader/printer.h"
#include "util/cpumap.h"
#include "util/evlist.h"

static struct leader_printer *printer_of(struct perf_stat_config *config)
{
	return container_of(config, struct leader_printer, rows.config);
}

/* Prints the marks as members of perf's own JSON object, before its first or after its last. */
static void print_json_marks(struct leader_printer *printer, bool are_last)
{
	struct json json = { .is_spaced = true, .needs_comma = are_last };

	for (int i = TICK__MISSED; i < TICK__NR_MARKS; i++) {
		if (printer->marks[i])
			json__u64(&json, tick_mark__names[i], printer->marks[i]);
		printer->marks[i] = 0;
	}
	if (!json.text.len)
		return;
	if (!are_last)
		json__comma(&json);
	fputs(json.text.buf, printer->rows.config.output);
	json__exit(&json);
}

static void print_marks(struct leader_printer *printer, const char *before)
{
	char text[TICK_MARKS_SIZE];

	if (!tick_marks__any(printer->marks))
		return;
	*tick_marks__put(text, printer->marks) = '\0';
	fprintf(printer->rows.config.output, "%s%s", before, text);
	memset(printer->marks, 0, sizeof(printer->marks));
}

/* perf stat divides a line's counts by one of these times, for the rates and the metrics. */
static void set_duration(struct leader_printer *printer, u64 duration)
{
	printer->rows.config.walltime_nsecs_stats->mean = (double)duration;
	for (struct evsel **evsel = printer->durations; *evsel; evsel++)
		(*evsel)->stats->aggr->counts.val = duration;
}

/* A metric may be printed beside duration_time, which perf puts after the events that it counts. */
static u64 duration_of(struct evsel *evsel, int aggr_idx)
{
	while (evsel__is_duration(evsel) && evsel != evlist__first(evsel->evlist))
		evsel = evsel__prev(evsel);
	return ((struct leader_line *)evsel->priv)[aggr_idx].duration;
}

static void begin_count(struct perf_stat_config *config, struct evsel *evsel, int aggr_idx)
{
	const struct leader_line *line = (struct leader_line *)evsel->priv + aggr_idx;
	struct leader_printer *printer = printer_of(config);

	set_duration(printer, duration_of(evsel, aggr_idx));
	for (int i = TICK__MISSED; i < TICK__NR_MARKS; i++)
		printer->marks[i] = max(printer->marks[i], line->marks[i]);
	if (config->json_output && !config->metric_only)
		print_json_marks(printer, false);
}

/* In CSV the mark goes into the last column, so that all lines have the same columns. */
static void end_line(struct perf_stat_config *config)
{
	struct leader_printer *printer = printer_of(config);

	/* The line of duration_time itself shows the length of the row. */
	set_duration(printer, printer->length);
	if (config->json_output)
		print_json_marks(printer, true);
	else
		print_marks(printer, config->csv_output ? "" : " ");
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

int leader_printer__init(struct leader_printer *printer, struct evlist *evlist,
			 struct target *target, const struct perf_stat_config *config)
{
	size_t nr_cells = evlist__nr_cells(evlist), nr_aggr = config->aggr_map->nr;
	struct leader_line *lines;
	struct evsel *evsel, **duration;

	*printer = (struct leader_printer){
		.before		= calloc(nr_cells + 1, sizeof(*printer->before)),
		.aggr_idx	= calloc(nr_cells + 1, sizeof(*printer->aggr_idx)),
		.lines		= calloc(evlist__nr_entries(evlist) * nr_aggr + 1, sizeof(*lines)),
		.durations	= calloc(evlist__nr_entries(evlist) + 1, sizeof(void *)),
	};
	if (!printer->before || !printer->aggr_idx || !printer->lines || !printer->durations ||
	    stat_rows__init(&printer->rows, evlist, target, config))
		return -ENOMEM;
	printer->rows.style.begin_count = begin_count;
	printer->rows.style.end_line = end_line;

	lines = printer->lines;
	duration = printer->durations;
	nr_cells = 0;
	evlist__for_each_entry(evlist, evsel) {
		if (evsel__is_duration(evsel) && nr_aggr)
			*duration++ = evsel;
		evsel->priv = lines;
		lines += nr_aggr;
		for (int i = 0; i < evsel__nr_cpus(evsel); i++) {
			struct perf_cpu cpu = perf_cpu_map__cpu(evsel__cpus(evsel), i);

			printer->aggr_idx[nr_cells++] = find_aggregate(&printer->rows.config, cpu);
		}
	}
	return 0;
}

void leader_printer__exit(struct leader_printer *printer)
{
	csv_lines__delete(printer->csv);
	stat_rows__exit(&printer->rows);
	free(printer->before);
	free(printer->aggr_idx);
	free(printer->lines);
	free(printer->durations);
}

/*
 * This replaces perf_stat_process_counter(), which searches all aggregates for each CPU, and
 * drops the counts of a whole core or socket if one of its CPUs has none.
 */
static void add_up(struct leader_printer *printer, struct evsel *evsel,
		   const struct leader_row *row, size_t first, size_t end)
{
	struct perf_stat_evsel *stats = evsel->stats;
	struct leader_line *lines = evsel->priv;

	memset(lines, 0, stats->nr_aggr * sizeof(*lines));
	for (size_t i = first; i < end; i++) {
		struct perf_counts_values count =
			stat_cell__counts(stat_cell__diff(row->cells[i], printer->before[i]));
		int idx = printer->aggr_idx[i];

		if (idx < 0)
			continue;
		/* A snapshot event gives a level, not a count. */
		if (evsel->snapshot)
			count.val = row->cells[i].val;
		if (count.run != count.ena || !count.run)
			perf_counts_values__scale(&count, printer->rows.config.scale, NULL);
		stats->aggr[idx].nr++;
		stats->aggr[idx].counts.val += count.val;
		stats->aggr[idx].counts.ena += count.ena;
		stats->aggr[idx].counts.run += count.run;
		lines[idx].nr_counted += count.ena > 0;
		lines[idx].marks[row->marks[i]]++;
	}
	for (int i = 0; i < stats->nr_aggr; i++) {
		/* A cgroup's or a tool event's time enabled is not the time that has passed. */
		if (evsel->cgrp || evsel__is_non_perf_event_open_pmu(evsel) || !lines[i].nr_counted)
			lines[i].duration = printer->length;
		else
			lines[i].duration = stats->aggr[i].counts.ena / lines[i].nr_counted;
	}
}

static size_t aggregate(struct stat_rows *rows, struct evsel *evsel, const void *arg, size_t first)
{
	const struct leader_row *row = arg;
	size_t end = first + evsel__nr_cpus(evsel);

	add_up(printer_of(&rows->config), evsel, row, first, end);
	if (!evsel->per_pkg)
		return end;
	/* Such an event counts once for each package, and upstream knows on which CPU. */
	memset(evsel->stats->aggr, 0, evsel->stats->nr_aggr * sizeof(*evsel->stats->aggr));
	evsel__set_counts(evsel, evsel->counts, row->cells + first);
	perf_stat_process_counter(&rows->config, evsel);
	return end;
}

int leader_printer__add(struct leader_printer *printer, const struct leader_row *row)
{
	const char *text;
	size_t len;

	printer->length = row->time - printer->time;
	if (!printer->has_printed) {
		stat_rows__aggregate(&printer->rows, aggregate, row);
		printer->csv = csv_lines__new(&printer->rows);
		printer->has_printed = true;
	}
	stat_rows__aggregate(&printer->rows, aggregate, row);
	memcpy(printer->before, row->cells, row->nr * sizeof(*row->cells));
	printer->time = row->time;
	text = printer->csv ? csv_lines__format(printer->csv, row->time, &len) : NULL;
	return text ? stat_rows__put(&printer->rows, text, len) :
		      stat_rows__print(&printer->rows, row->time);
}
