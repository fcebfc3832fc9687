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
		.cells		= calloc(nr_cells + 1, sizeof(*printer->cells)),
		.nr_lines	= evlist__nr_entries(evlist) * nr_aggr,
		.lines		= calloc(evlist__nr_entries(evlist) * nr_aggr + 1, sizeof(*lines)),
		.durations	= calloc(evlist__nr_entries(evlist) + 1, sizeof(void *)),
	};
	if (!printer->cells || !printer->lines || !printer->durations ||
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
		for (int i = 0; i < evsel__nr_cpus(evsel); i++) {
			struct perf_cpu cpu = perf_cpu_map__cpu(evsel__cpus(evsel), i);
			int idx = find_aggregate(&printer->rows.config, cpu);

			printer->cells[nr_cells++] = (struct printed_cell){
				.line = idx < 0 ? NULL : &lines[idx], .is_level = evsel->snapshot,
				.has_own_time = evsel->cgrp ||
						evsel__is_non_perf_event_open_pmu(evsel),
			};
		}
		lines += nr_aggr;
	}
	return 0;
}

void leader_printer__exit(struct leader_printer *printer)
{
	csv_lines__delete(printer->csv);
	stat_rows__exit(&printer->rows);
	free(printer->cells);
	free(printer->lines);
	free(printer->durations);
}

/*
 * This replaces perf_stat_process_counter(), which searches all aggregates for each CPU, and
 * drops the counts of a whole core or socket if one of its CPUs has none.
 */
static void add_up(struct leader_printer *printer, const struct leader_row *row)
{
	memset(printer->lines, 0, printer->nr_lines * sizeof(*printer->lines));
	for (size_t i = 0; i < row->nr; i++) {
		struct printed_cell *cell = &printer->cells[i];
		struct stat_cell more = stat_cell__diff(row->cells[i], cell->before);
		struct leader_line *line = cell->line;

		cell->before = row->cells[i];
		if (!line)
			continue;
		if (cell->is_level)
			more.val = row->cells[i].val;
		if (more.run != more.ena || !more.run) {
			struct perf_counts_values count = stat_cell__counts(more);

			perf_counts_values__scale(&count, printer->rows.config.scale, NULL);
			more.val = count.val;
		}
		line->counts = stat_cell__sum(line->counts, more);
		line->nr_cpus++;
		line->nr_counted += more.ena && !cell->has_own_time;
		line->marks[row->marks[i]]++;
	}
	for (size_t i = 0; i < printer->nr_lines; i++) {
		struct leader_line *line = &printer->lines[i];

		line->duration = line->nr_counted ? line->counts.ena : printer->length;
		if (line->nr_counted > 1)
			line->duration /= line->nr_counted;
	}
}

/* Puts the event's lines where perf's code finds them. */
static size_t load(struct stat_rows *rows, struct evsel *evsel, const void *arg, size_t first)
{
	const struct leader_line *lines = evsel->priv;
	const struct leader_row *row = arg;

	if (evsel->per_pkg) {
		/* Such an event counts once for each package, and upstream knows on which CPU. */
		evsel__set_counts(evsel, evsel->counts, row->cells + first);
		perf_stat_process_counter(&rows->config, evsel);
	} else {
		for (int i = 0; i < evsel->stats->nr_aggr; i++) {
			evsel->stats->aggr[i].counts = stat_cell__counts(lines[i].counts);
			evsel->stats->aggr[i].nr = (int)lines[i].nr_cpus;
		}
	}
	return first + evsel__nr_cpus(evsel);
}

/* Its made-up rows start from one in which nothing was counted. */
static struct csv_lines *choose_fast_path(struct leader_printer *printer, size_t nr_cells)
{
	struct evsel *evsel;

	evlist__for_each_entry(printer->rows.evlist, evsel) {
		if (evsel->per_pkg)
			return NULL;
	}
	for (size_t i = 0; i < nr_cells; i++) {
		if (printer->cells[i].line)
			printer->cells[i].line->nr_cpus++;
	}
	stat_rows__aggregate(&printer->rows, load, NULL);
	return csv_lines__new(&printer->rows);
}

int leader_printer__add(struct leader_printer *printer, const struct leader_row *row)
{
	const char *text;
	size_t len;

	if (!printer->has_printed) {
		printer->csv = choose_fast_path(printer, row->nr);
		printer->has_printed = true;
	}
	printer->length = row->time - printer->time;
	printer->time = row->time;
	add_up(printer, row);
	text = printer->csv ? csv_lines__format(printer->csv, row->time, &len) : NULL;
	if (text)
		return stat_rows__put(&printer->rows, text, len);
	stat_rows__aggregate(&printer->rows, load, row);
	return stat_rows__print(&printer->rows, row->time);
}
