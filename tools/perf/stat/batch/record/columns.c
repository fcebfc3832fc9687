// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <perf/threadmap.h>
#include <stdlib.h>
#include "common/compat.h"
#include "stat/batch/record/columns.h"
#include "util/cgroup.h"
#include "util/debug.h"
#include "util/evlist.h"

/* Where a column's value comes from. */
struct column_source {
	struct evsel	*evsel;
	int		aggr_idx;
	/* The event's first cell in a row. */
	size_t		cell;
};

/* With no time enabled, the task slept throughout, and its count is a true 0. */
static struct batch_value value_of_counts(const struct perf_counts_values *counts)
{
	struct batch_value value = { counts->val, FULL_SHARE };

	if (counts->ena && !counts->run)
		value.share = 0;
	else if (counts->run < counts->ena)
		value.share = max_t(u32, 1, (FULL_SHARE * (double)counts->run / counts->ena));
	return value;
}

static struct batch_value value_of(const struct batch_columns *columns,
				   const struct column_source *source,
				   const struct stat_cell *cells)
{
	const struct perf_stat_aggr *aggr = &source->evsel->stats->aggr[source->aggr_idx];
	struct perf_counts_values counts;

	if (columns->aggregates ? source->evsel->counts->scaled == -1 || aggr->failed :
				stat_cell__is_unread(&cells[source->cell]))
		return (struct batch_value){};
	if (columns->aggregates)
		return value_of_counts(&aggr->counts);
	counts = stat_cell__scalable(cells[source->cell]);
	if (counts.run < counts.ena)
		perf_counts_values__scale(&counts, columns->rows->config.scale, NULL);
	return value_of_counts(&counts);
}

void batch_columns__load(struct batch_columns *columns, const struct batch *batch,
			 const struct stat_cell *cells)
{
	/* Empty batches of the control fd run in perf, so its target's counts do not apply. */
	bool only_timed = batch->kind == BATCH__EMPTY && !batch->tid;

	if (columns->aggregates)
		stat_rows__load(columns->rows, cells, batch->duration);
	/* With -v, loading prints the raw counts. */
	if (verbose > 0)
		stat_rows__flush(columns->rows);
	for (size_t i = 0; i < columns->nr; i++)
		columns->values[i] = only_timed ? (struct batch_value){} :
						  value_of(columns, &columns->sources[i], cells);
}

/* Appends which CPU, thread or aggregate of CPUs the column is of. */
static void add_place(struct strbuf *name, const struct perf_stat_config *config,
		      const struct column_source *source)
{
	struct aggr_cpu_id id = config->aggr_map->map[source->aggr_idx];
	struct perf_thread_map *threads = source->evsel->core.threads;
	const struct {
		const char	*tag;
		int		number;
	} parts[] = {
		{ "N", id.node }, { "S", id.socket }, { "D", id.die },
		{ "CLS", config->aggr_mode == AGGR_CLUSTER ? id.cluster : -1 },
		{ "L", id.cache_lvl }, { "ID", id.cache }, { "C", id.core },
	};
	char joint = '@';

	if (config->aggr_mode == AGGR_NONE) {
		strbuf_addf(name, "@CPU%d", id.cpu.cpu);
	} else if (config->aggr_mode == AGGR_THREAD) {
		strbuf_addf(name, "@%s-%d", perf_thread_map__comm(threads, id.thread_idx),
			    perf_thread_map__pid(threads, id.thread_idx));
	} else {
		for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
			if (parts[i].number < 0)
				continue;
			strbuf_addf(name, "%c%s%d", joint, parts[i].tag, parts[i].number);
			joint = '-';
		}
	}
}

/* Which of the events with its name and cgroup this one is, counting from 1. */
static int rank_by_name(struct evsel *evsel)
{
	struct evsel *other;
	int nth = 1;

	evlist__for_each_entry(evsel->evlist, other) {
		if (other == evsel)
			break;
		if (other->cgrp == evsel->cgrp && !strcmp(evsel__name(other), evsel__name(evsel)))
			nth++;
	}
	return nth;
}

/* A name must be unique, as it is a key in JSON and for perf batch diff. */
static char *name_column(const struct batch_columns *columns, const struct column_source *source,
			 int nth)
{
	struct evsel *evsel = source->evsel;
	struct strbuf name = STRBUF_INIT;

	strbuf_addstr(&name, evsel__name(evsel));
	if (nth > 1 || !strcmp(name.buf, "duration"))
		strbuf_addf(&name, "#%d", nth);
	if (evsel->cgrp)
		strbuf_addf(&name, "@%s", evsel->cgrp->name);
	add_place(&name, &columns->rows->config, source);
	return strbuf_detach(&name, NULL);
}

/* Whether perf stat adds its counts to those of the same event on another PMU. */
static bool is_merged(const struct evsel *evsel, const struct perf_stat_config *config)
{
	return evsel->first_wildcard_match && config->aggr_mode != AGGR_NONE &&
	       (config->hybrid_merge || !evsel__is_hybrid(evsel));
}

static int add_columns(struct batch_columns *columns, struct evsel *evsel)
{
	const struct perf_stat_config *config = &columns->rows->config;
	int nr = config->aggr_mode == AGGR_THREAD ? perf_thread_map__nr(evsel->core.threads) :
						    config->aggr_map->nr;
	int nth = rank_by_name(evsel);

	/* Several metrics may each have their own copy of an event. */
	if (!evsel->supported && nth == 1)
		pr_warning("perf batch: %s is not supported here, and is left out\n",
			   evsel__name(evsel));
	if (!evsel__has_counter(evsel) || is_merged(evsel, config))
		return 0;

	for (int i = 0; i < nr; i++) {
		struct column_source source = { evsel, i, evsel__first_cell(evsel) };
		char *name;

		/* An uncore or hybrid event is not on every CPU. */
		if (config->aggr_mode != AGGR_THREAD && !evsel->stats->aggr[i].nr)
			continue;
		name = name_column(columns, &source, nth);
		if (!name)
			return -ENOMEM;
		columns->sources[columns->nr] = source;
		columns->all[columns->nr++] =
			(struct batch_column){ name, (char *)evsel->unit, .scale = evsel->scale };
	}
	return 0;
}

int batch_columns__init(struct batch_columns *columns, struct stat_rows *rows)
{
	struct evlist *evlist = rows->evlist;
	size_t most = (size_t)evlist__nr_entries(evlist) * rows->config.aggr_map->nr + 1;
	struct stat_cell *zeros = calloc(evlist__nr_cells(evlist) + 1, sizeof(*zeros));
	struct evsel *evsel;
	int err = 0;

	columns->rows = rows;
	columns->all = calloc(most, sizeof(*columns->all));
	columns->sources = calloc(most, sizeof(*columns->sources));
	columns->values = calloc(most, sizeof(*columns->values));
	if (!zeros || !columns->all || !columns->sources || !columns->values)
		err = -ENOMEM;
	else
		/* Only loading a row shows which events are merged, and where each counts. */
		stat_rows__load(columns->rows, zeros, 0);
	free(zeros);

	columns->aggregates = verbose > 0;
	evlist__for_each_entry(evlist, evsel) {
		if (evsel__nr_cells(evsel) != 1 || is_merged(evsel, &rows->config))
			columns->aggregates = true;
		err = err ?: add_columns(columns, evsel);
	}
	return err;
}

void batch_columns__exit(struct batch_columns *columns)
{
	for (size_t i = 0; i < columns->nr; i++)
		free(columns->all[i].name);
	free(columns->all);
	free(columns->sources);
	free(columns->values);
}
