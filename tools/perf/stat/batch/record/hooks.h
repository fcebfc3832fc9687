/* SPDX-License-Identifier: GPL-2.0 */
/* What perf stat's main thread calls for --batch and perf batch record; see patches/batch.cocci. */
#ifndef __PERF_STAT_BATCH_RECORD_HOOKS_H
#define __PERF_STAT_BATCH_RECORD_HOOKS_H

#include "stat/batch/record/commands.h"
#include "stat/batch/record/options.h"

/* One run. It starts as all zeroes. */
struct batch_stat {
	struct batch_opts	opts;
	struct evlist		*evlist;
	struct perf_stat_config	*config;
	struct target		*target;
	struct stat_control	*control;

	struct batch_origin	origin;
	struct batch_commands	commands;
	struct batch_shm	shm;
	struct batch_collector	collector;
	struct stat_rows	rows;
	struct batch_sink	*sink;
	struct batch_probes	*probes;
};

int cmd_batch(int argc, const char **argv);

/*
 * In the order of their use. They print what goes wrong. Without --batch, start and finish
 * must not be called, and the others do nothing.
 */
int batch_stat__prepare(struct batch_stat *batches, struct evlist *evlist,
			struct perf_stat_config *config, struct target *target,
			const char *command);
/* Called just before the workload is forked, so that --pre does not get the shared memory. */
void batch_stat__share(struct batch_stat *batches);
/* Before each event is opened, if perf stat goes on after a leader has failed to open. */
void batch_stat__before_open(struct batch_stat *batches, struct evsel *evsel);
/* The events are open, and the workload is forked but still waits. Returns 0 or -1. */
int batch_stat__start(struct batch_stat *batches, struct stat_control *control);
/*
 * Closes the events, and returns perf's exit status. @status is the workload's wait status, and
 * @usual is what perf stat has made of it, or 0.
 */
int batch_stat__finish(struct batch_stat *batches, int status, int usual);
void batch_stat__exit(struct batch_stat *batches);

#endif /* __PERF_STAT_BATCH_RECORD_HOOKS_H */
