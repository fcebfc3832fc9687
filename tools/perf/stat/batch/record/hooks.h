/* SPDX-License-Identifier: GPL-2.0 */
/* All that upstream's files call; see patches/batch.cocci. */
#ifndef __PERF_STAT_BATCH_RECORD_HOOKS_H
#define __PERF_STAT_BATCH_RECORD_HOOKS_H

#include "stat/batch/record/options.h"

struct batch_stat;
struct stat_control;

int cmd_batch(int argc, const char **argv);

/*
 * In the order of their use. They print what goes wrong. Without --batch the first
 * leaves *@batches NULL, and the next two and the last then do nothing.
 */
int batch_stat__new(struct batch_stat **batches, const struct batch_opts *opts,
		    struct evlist *evlist, struct perf_stat_config *config, struct target *target);
/* Just before the workload is forked. */
void batch_stat__offer(struct batch_stat *batches);
/* The events are open, and the workload still waits. */
int batch_stat__start(struct batch_stat *batches, struct stat_control *control);
/* Takes the workload's wait status, and returns perf's exit status. */
int batch_stat__finish(struct batch_stat *batches, int status);
void batch_stat__delete(struct batch_stat *batches);

#endif /* __PERF_STAT_BATCH_RECORD_HOOKS_H */
