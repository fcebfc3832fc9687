// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <internal/lib.h>
#include <internal/threadmap.h>
#include <linux/zalloc.h>
#include <locale.h>
#include <perf/threadmap.h>
#include <stdlib.h>
#include <string.h>
#include "common/clock.h"
#include "common/compat.h"
#include "common/json.h"
#include "common/text.h"
#include "stat/rows.h"
#include "util/evlist.h"
#include "util/tool_pmu.h"

#define FLUSH_SIZE (256UL * 1024)

bool evsel__has_counter(const struct evsel *evsel)
{
	return evsel->supported && !evsel__is_non_perf_event_open_pmu(evsel);
}

bool evsel__is_duration(const struct evsel *evsel)
{
	return evsel__tool_event(evsel) == TOOL_PMU__EVENT_DURATION_TIME;
}

size_t evsel__nr_cells(struct evsel *evsel)
{
	return (size_t)evsel__nr_cpus(evsel) * perf_thread_map__nr(evsel->core.threads);
}

/* Counts the cells before those of @end, or all if that is NULL. */
static size_t count_cells(struct evlist *evlist, const struct evsel *end)
{
	struct evsel *evsel;
	size_t nr = 0;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel == end)
			break;
		nr += evsel__nr_cells(evsel);
	}
	return nr;
}

size_t evsel__first_cell(struct evsel *evsel)
{
	return count_cells(evsel->evlist, evsel);
}

size_t evlist__nr_cells(struct evlist *evlist)
{
	return count_cells(evlist, NULL);
}

void evsel__set_counts(struct evsel *evsel, struct perf_counts *counts,
		       const struct stat_cell *cells)
{
	for (int i = 0; i < evsel__nr_cpus(evsel); i++)
		*perf_counts(counts, i, 0) = stat_cell__counts(cells[i]);
}

/* perf stat prints a thread's name unescaped, inside a JSON string or a CSV field. */
static void make_name_safe(char **name, const struct perf_stat_config *config)
{
	struct json quoted = {};

	text__tame(*name);
	if (config->csv_output) {
		if (**name && strchr(CSV_FORMULA_START, **name))
			**name = '_';
		for (char *c = *name; *c; c++) {
			if (*c == '"' || strchr(config->csv_sep, *c))
				*c = '_';
		}
	} else if (config->json_output) {
		json__string(&quoted, NULL, *name);
		free(*name);
		*name = strndup(quoted.text.buf + 1, quoted.text.len - 2);
		json__exit(&quoted);
	}
}

static bool evaluate(struct perf_stat_config *config, double *result, struct expr_parse_ctx *ctx,
		     const char *text)
{
	struct stat_rows *rows = container_of(config, struct stat_rows, config);

	return compiled_metrics__evaluate(&rows->metrics, result, ctx, text);
}

int stat_rows__init(struct stat_rows *rows, struct evlist *evlist, struct target *target,
		    const struct perf_stat_config *config)
{
	struct perf_thread_map *threads = evlist__core(evlist)->threads;

	*rows = (struct stat_rows){
		.evlist = evlist, .target = target, .config = *config, .output = config->output,
		.style.heading = "time", .style.evaluate = evaluate,
	};
	rows->config.interval = 1;
	rows->config.ru_display = false;
	rows->config.row_style = &rows->style;
	rows->config.output = open_memstream(&rows->text, &rows->len);

	for (int i = 0; i < perf_thread_map__nr(threads); i++) {
		if (threads->map[i].comm)
			make_name_safe(&threads->map[i].comm, config);
	}
	return rows->config.output ? 0 : -errno;
}

void stat_rows__exit(struct stat_rows *rows)
{
	if (rows->config.output)
		fclose(rows->config.output);
	free(rows->text);
	compiled_metrics__delete(rows->metrics);
}

void stat_rows__aggregate(struct stat_rows *rows, stat_aggregate_fn *aggregate, const void *row)
{
	struct evsel *evsel;
	size_t first = 0;

	evlist__reset_aggr_stats(rows->evlist);
	evlist__for_each_entry(rows->evlist, evsel)
		first = aggregate(rows, evsel, row, first);
	/* perf's search for aliases costs the square of the events, and always finds the same. */
	if (!rows->is_loaded || rows->has_aliases)
		perf_stat_merge_counters(&rows->config, rows->evlist);
	if (!rows->is_loaded) {
		evlist__for_each_entry(rows->evlist, evsel)
			rows->has_aliases |= !!evsel->first_wildcard_match;
		rows->is_loaded = true;
	}
	perf_stat_process_percore(&rows->config, rows->evlist);
}

static size_t load_evsel(struct stat_rows *rows, struct evsel *evsel, const void *row, size_t first)
{
	const struct stat_cell *cells = (const struct stat_cell *)row + first;
	int nr_threads = perf_thread_map__nr(evsel->core.threads), nr_cpus = evsel__nr_cpus(evsel);
	u64 duration = rows->config.walltime_nsecs_stats->max;
	bool is_duration = evsel__is_duration(evsel);

	evsel->counts->scaled = 0;
	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		for (int thread = 0; thread < nr_threads; thread++) {
			struct stat_cell cell = *cells++;

			if (is_duration) {
				/* The cells are added up, so only one gets the row's duration. */
				u64 once = cpu || thread ? 0 : duration;

				cell = (struct stat_cell){ once, once, once };
			} else if (stat_cell__is_unread(&cell)) {
				evsel->counts->scaled = -1;
				cell = (struct stat_cell){};
			}
			*perf_counts(evsel->counts, cpu, thread) = stat_cell__scalable(cell);
		}
	}
	if (perf_stat_process_counter(&rows->config, evsel))
		evsel->counts->scaled = -1;
	return first + (size_t)nr_cpus * nr_threads;
}

void stat_rows__load(struct stat_rows *rows, const struct stat_cell *cells, u64 duration)
{
	rows->style.idle_is_zero = true;
	init_stats(rows->config.walltime_nsecs_stats);
	update_stats(rows->config.walltime_nsecs_stats, duration);
	stat_rows__aggregate(rows, load_evsel, cells);
}

static void print(struct stat_rows *rows, struct timespec time, const char *title)
{
	bool for_programs = rows->config.csv_output || rows->config.json_output;
	/* A locale's decimal comma would break both CSV and JSON. */
	locale_t plain = for_programs ? newlocale(LC_ALL_MASK, "C", NULL) : NULL;
	locale_t old = uselocale(plain);

	evlist__print_counters(rows->evlist, &rows->config, rows->target, &time, 1, &title);
	rows->style.has_names = true;
	uselocale(old);
	if (plain)
		freelocale(plain);
}

int stat_rows__print(struct stat_rows *rows, u64 time)
{
	print(rows, timespec__from_ns(time), NULL);
	return rows->len >= FLUSH_SIZE || rows->config.interval_clear ? stat_rows__flush(rows) : 0;
}

char *stat_rows__print_aside(struct stat_rows *rows, int padding)
{
	FILE *usual = rows->config.output;
	char *text = NULL;
	size_t len;

	rows->config.output = open_memstream(&text, &len);
	if (rows->config.output) {
		print(rows, (struct timespec){}, NULL);
		while (padding--)
			fputc('\0', rows->config.output);
		if (ferror(rows->config.output) | fclose(rows->config.output))
			zfree(&text);
	}
	rows->config.output = usual;
	return text;
}

int stat_rows__put(struct stat_rows *rows, const char *text, size_t len)
{
	if (fwrite_unlocked(text, 1, len, rows->config.output) != len ||
	    fflush_unlocked(rows->config.output))
		return -ENOMEM;
	return rows->len >= FLUSH_SIZE ? stat_rows__flush(rows) : 0;
}

int stat_rows__print_total(struct stat_rows *rows, const char *title)
{
	rows->config.interval = 0;
	print(rows, (struct timespec){}, title);
	return stat_rows__flush(rows);
}

int stat_rows__flush(struct stat_rows *rows)
{
	int err = 0;

	if (!rows->config.output || !ftell(rows->config.output))
		return 0;
	if (fflush(rows->config.output) || fflush(rows->output) ||
	    writen(fileno(rows->output), rows->text, rows->len) < 0)
		err = -errno;
	if (fseek(rows->config.output, 0, SEEK_SET) || fflush(rows->config.output))
		err = -errno;
	return err;
}
