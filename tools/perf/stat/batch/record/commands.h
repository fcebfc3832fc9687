/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The control fd's commands under --batch, which run in the main thread. A command that
 * marks a boundary reads the counters, replies, and only then queues the finished batch.
 */
#ifndef __PERF_STAT_BATCH_RECORD_COMMANDS_H
#define __PERF_STAT_BATCH_RECORD_COMMANDS_H

#include "control/stat.h"
#include "stat/batch/record/collector.h"
#include "stat/batch/record/counters.h"

struct batch_commands {
	struct batch_counters		counters;
	struct batch_collector		*collector;
	/* The kind of the batches that begin from here on. */
	enum batch_kind			kind;
	bool				wants_probe;
	struct perfctl_speed_probe	probe;
};

/* Makes @control obey these commands, and queue the open batch when perf stops. */
void batch_commands__install(struct batch_commands *commands, struct stat_control *control);
/* After that, with no control fd: begins one batch, which ends with the workload. */
void batch_commands__count_whole(struct batch_commands *commands, struct stat_control *control,
				 bool starts_at_exec);

#endif /* __PERF_STAT_BATCH_RECORD_COMMANDS_H */
