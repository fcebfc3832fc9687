// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <internal/lib.h>
#include <internal/threadmap.h>
#include <locale.h>
#include <perf/threadmap.h>
#include <stdlib.h>
#include <string.h>
#include "common/json.h"
#include "common/text.h"
#include "stat/rows.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/strbuf.h"

bool evsel__has_counter(const struct evsel *evsel)
{
	return evsel->supported && !evsel__is_tool(evsel);
}

size_t evsel__nr_cells(struct evsel *evsel)
{
	return (size_t)evsel__nr_cpus(evsel) * perf_thread_map__nr(evsel->core.threads);
}

size_t evlist__nr_cells(struct evlist *evlist)
{
	struct evsel *evsel;
	size_t nr = 0;

	evlist__for_each_entry(evlist, evsel)
		nr += evsel__nr_cells(evsel);
	return nr;
}

/* perf prints a thread's name as it is, within a string or a field of its own making. */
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

int stat_rows__init(struct stat_rows *rows, struct evlist *evlist, struct target *target,
		    const struct perf_stat_config *config, const char *heading)
{
	struct perf_thread_map *threads = evlist->core.threads;

	*rows = (struct stat_rows){
		.evlist = evlist, .target = target, .config = *config, .output = config->output,
	};
	rows->config.interval = 1;
	rows->config.ru_display = false;
	rows->config.row_heading = heading;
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
}

static void load_evsel(struct evsel *evsel, const struct stat_cell *cells, u64 duration)
{
	int nr_threads = perf_thread_map__nr(evsel->core.threads), nr_cpus = evsel__nr_cpus(evsel);
	bool is_duration = evsel__tool_event(evsel) == PERF_TOOL_DURATION_TIME;

	evsel->counts->scaled = 0;
	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		for (int thread = 0; thread < nr_threads; thread++) {
			struct stat_cell cell = *cells++;

			if (is_duration) {
				u64 once = cpu || thread ? 0 : duration;

				cell = (struct stat_cell){ once, once, once };
			} else if (stat_cell__is_unread(&cell)) {
				evsel->counts->scaled = -1;
				cell = (struct stat_cell){};
			}
			*perf_counts(evsel->counts, cpu, thread) = stat_cell__values(&cell);
		}
	}
}

void stat_rows__load(struct stat_rows *rows, const struct stat_cell *cells, u64 duration)
{
	struct evsel *evsel;

	rows->config.row_idle_is_zero = true;
	evlist__reset_aggr_stats(rows->evlist);
	evlist__for_each_entry(rows->evlist, evsel) {
		load_evsel(evsel, cells, duration);
		cells += evsel__nr_cells(evsel);
		if (perf_stat_process_counter(&rows->config, evsel))
			evsel->counts->scaled = -1;
	}
	perf_stat_merge_counters(&rows->config, rows->evlist);
	perf_stat_process_percore(&rows->config, rows->evlist);

	init_stats(&walltime_nsecs_stats);
	update_stats(&walltime_nsecs_stats, duration);
}

void stat_rows__print_interval(struct stat_rows *rows, struct timespec time)
{
	bool for_programs = rows->config.csv_output || rows->config.json_output;
	/* A decimal comma would break both forms. */
	locale_t plain = for_programs ? newlocale(LC_ALL_MASK, "C", NULL) : NULL;
	locale_t old = uselocale(plain);

	evlist__print_counters(rows->evlist, &rows->config, rows->target, &time, 1, &rows->title);
	uselocale(old);
	if (plain)
		freelocale(plain);
}

void stat_rows__print(struct stat_rows *rows, const char *prefix)
{
	rows->config.row_prefix = prefix;
	stat_rows__print_interval(rows, (struct timespec){});
}

void stat_rows__print_total(struct stat_rows *rows, const char *prefix, const char *title)
{
	rows->title = title;
	rows->config.interval = 0;
	stat_rows__print(rows, prefix);
}

int stat_rows__flush(struct stat_rows *rows)
{
	int err = 0;

	if (fflush(rows->config.output) || fflush(rows->output) ||
	    writen(fileno(rows->output), rows->text, rows->len) < 0)
		err = -errno;
	if (fseek(rows->config.output, 0, SEEK_SET) || fflush(rows->config.output))
		err = -errno;
	return err;
}
