// SPDX-License-Identifier: GPL-2.0
/* perf batch record's sink: a column in the file for each line that perf stat would print. */
#include <errno.h>
#include <fcntl.h>
#include <linux/kernel.h>
#include <perf/threadmap.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include "stat/batch/file/writer.h"
#include "stat/batch/record/sink.h"
#include "stat/rows.h"
#include "util/cgroup.h"
#include "util/debug.h"
#include "util/env.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/thread_map.h"

struct source {
	struct evsel	*evsel;
	int		aggr_idx;
	/* The event's first cell in a row. */
	size_t		cell;
};

struct store {
	struct batch_sink	sink;
	struct stat_rows	rows;
	struct batch_writer	writer;
	int			fd;
	const char		*path;
	/* Where the previous file went, if there was one. */
	char			*old_path;
	bool			has_batches;
	/* Some column is not just one cell, so rows go through perf stat's aggregation. */
	bool			aggregates;
	size_t			nr_columns;
	struct batch_column	*columns;
	struct source		*sources;
	struct batch_value	*values;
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

static struct batch_value value_of(const struct store *store, const struct source *source,
				   const struct stat_cell *cells)
{
	const struct perf_stat_aggr *aggr = &source->evsel->stats->aggr[source->aggr_idx];
	struct perf_counts_values counts;

	if (store->aggregates ? source->evsel->counts->scaled == -1 || aggr->failed :
				stat_cell__is_unread(&cells[source->cell]))
		return (struct batch_value){};
	if (store->aggregates)
		return value_of_counts(&aggr->counts);
	counts = stat_cell__scalable(cells[source->cell]);
	if (counts.run < counts.ena)
		perf_counts_values__scale(&counts, store->rows.config.scale, NULL);
	return value_of_counts(&counts);
}

static int add(struct batch_sink *sink, const struct batch *batch, const struct stat_cell *cells)
{
	struct store *store = container_of(sink, struct store, sink);
	/* These ran in perf, and what its target counted meanwhile says nothing of them. */
	bool only_timed = batch->kind == BATCH__EMPTY && !batch->tid;

	store->has_batches |= batch->kind != BATCH__EMPTY;
	if (store->aggregates)
		stat_rows__load(&store->rows, cells, batch->duration);
	/* What -v has it print. */
	if (verbose > 0)
		stat_rows__flush(&store->rows);
	for (size_t i = 0; i < store->nr_columns; i++)
		store->values[i] = only_timed ? (struct batch_value){} :
						value_of(store, &store->sources[i], cells);
	return batch_writer__add(&store->writer, batch, store->values);
}

static int flush(struct batch_sink *sink, const struct batch_losses *losses)
{
	return batch_writer__flush(&container_of(sink, struct store, sink)->writer, losses);
}

static int finish(struct batch_sink *sink)
{
	struct store *store = container_of(sink, struct store, sink);
	int err = batch_writer__finish(&store->writer);

	/* Some file systems say only now that they are full. */
	if (close(store->fd) && !err)
		err = -errno;
	store->fd = -1;
	return err;
}

static void delete(struct batch_sink *sink)
{
	struct store *store = container_of(sink, struct store, sink);

	/* A mistyped command is not to cost the user a baseline. */
	if (store->fd >= 0 && store->old_path && !store->has_batches)
		rename(store->old_path, store->path);
	if (store->fd >= 0)
		close(store->fd);
	free(store->old_path);
	batch_writer__exit(&store->writer);
	stat_rows__exit(&store->rows);
	for (size_t i = 0; i < store->nr_columns; i++)
		free(store->columns[i].name);
	free(store->columns);
	free(store->sources);
	free(store->values);
	free(store);
}

static void add_place(struct strbuf *name, const struct perf_stat_config *config,
		      const struct source *source)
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

/* Names are keys, in JSON and for perf batch diff. */
static char *name_column(const struct store *store, const struct source *source)
{
	struct evsel *evsel = source->evsel, *other;
	struct strbuf name = STRBUF_INIT;
	int nth = 1;

	evlist__for_each_entry(evsel->evlist, other) {
		if (other == evsel)
			break;
		if (other->cgrp == evsel->cgrp && !strcmp(evsel__name(other), evsel__name(evsel)))
			nth++;
	}
	strbuf_addstr(&name, evsel__name(evsel));
	if (nth > 1 || !strcmp(name.buf, "duration"))
		strbuf_addf(&name, "#%d", nth);
	if (evsel->cgrp)
		strbuf_addf(&name, "@%s", evsel->cgrp->name);
	add_place(&name, &store->rows.config, source);
	return strbuf_detach(&name, NULL);
}

static int add_columns(struct store *store, struct evsel *evsel)
{
	const struct perf_stat_config *config = &store->rows.config;
	int nr = config->aggr_mode == AGGR_THREAD ? perf_thread_map__nr(evsel->core.threads) :
						    config->aggr_map->nr;

	if (!evsel->supported)
		pr_warning("perf batch: %s is not supported here, and is left out\n",
			   evsel__name(evsel));
	if (!evsel->supported || evsel->merged_stat || evsel__is_tool(evsel))
		return 0;

	for (int i = 0; i < nr; i++) {
		struct source source = { evsel, i, evsel__first_cell(evsel) };
		char *name;

		/* An uncore or hybrid event is not on every CPU. */
		if (config->aggr_mode != AGGR_THREAD && !evsel->stats->aggr[i].nr)
			continue;
		name = name_column(store, &source);
		if (!name)
			return -ENOMEM;
		store->sources[store->nr_columns] = source;
		store->columns[store->nr_columns++] =
			(struct batch_column){ name, (char *)evsel->unit, evsel->scale };
	}
	return 0;
}

static int find_columns(struct store *store, struct evlist *evlist)
{
	size_t most = (size_t)evlist->core.nr_entries * store->rows.config.aggr_map->nr + 1;
	struct stat_cell *zeros = calloc(evlist__nr_cells(evlist) + 1, sizeof(*zeros));
	struct evsel *evsel;
	int err = 0;

	store->columns = calloc(most, sizeof(*store->columns));
	store->sources = calloc(most, sizeof(*store->sources));
	store->values = calloc(most, sizeof(*store->values));
	if (!zeros || !store->columns || !store->sources || !store->values)
		err = -ENOMEM;
	else
		/* Only a row shows which events are merged, and where each one counts. */
		stat_rows__load(&store->rows, zeros, 0);
	free(zeros);

	store->aggregates = verbose > 0;
	evlist__for_each_entry(evlist, evsel) {
		store->aggregates |= evsel__nr_cells(evsel) != 1 || evsel->merged_stat;
		err = err ?: add_columns(store, evsel);
	}
	return err;
}

/* As perf record does, it keeps the previous file. */
static int create(struct store *store, const char *path)
{
	struct stat file;
	char *old;
	int fd;

	store->path = path;
	if (!stat(path, &file) && S_ISREG(file.st_mode) && file.st_size) {
		if (asprintf(&old, "%s.old", path) < 0)
			return -ENOMEM;
		store->old_path = old;
		if (rename(path, old))
			return -errno;
	}
	fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	return fd < 0 ? -errno : fd;
}

int batch_store__new(struct batch_sink **sink, struct evlist *evlist, struct target *target,
		     const struct perf_stat_config *config, const char *path)
{
	struct store *store = calloc(1, sizeof(*store));
	struct strbuf command = STRBUF_INIT;
	int err;

	if (!store)
		return -ENOMEM;
	store->sink = (struct batch_sink){ add, flush, finish, delete };
	store->fd = -1;
	*sink = &store->sink;
	err = stat_rows__init(&store->rows, evlist, target, config,
			      (struct stat_row_style){ .idle_is_zero = true }) ?:
	      find_columns(store, evlist);
	if (err)
		return err;

	store->fd = create(store, path);
	if (store->fd < 0)
		return store->fd;
	strbuf_addstr(&command, "perf");
	for (int i = 0; i < perf_env.nr_cmdline; i++)
		strbuf_addf(&command, " %s", perf_env.cmdline_argv[i]);
	err = batch_writer__init(&store->writer, store->fd, command.buf, store->columns,
				 store->nr_columns);
	strbuf_release(&command);
	return err;
}
