/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_STAT_BATCH_RECORD_STAT_H
#define __PERF_STAT_BATCH_RECORD_STAT_H

#include "control/stat.h"
#include "stat/batch/record/collector.h"
#include "stat/batch/record/counters.h"
#include "stat/batch/record/hooks.h"

/* One run of perf stat --batch or perf batch record. */
struct batch_stat {
	struct batch_opts		opts;
	struct evlist			*evlist;
	struct perf_stat_config		*config;
	struct target			*target;
	struct stat_control		*control;

	struct batch_counters		counters;
	struct batch_shm		shm;
	struct batch_collector		collector;
	struct batch_sink		*sink;
	/* Of the control fd's next batch. */
	enum batch_kind			kind;
	struct perfctl_speed_probe	probe;
};

extern const struct control_command batch_stat__commands[];

void batch_stat__end_incomplete(struct stat_control *control);
/* Measures empty batches over a control fd of its own. Returns 0 or a negative errno. */
int batch_stat__calibrate(struct batch_stat *batches);

#endif /* __PERF_STAT_BATCH_RECORD_STAT_H */
