/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_STAT_BATCH_RECORD_STAT_H
#define __PERF_STAT_BATCH_RECORD_STAT_H

#include "stat/batch/record/collector.h"
#include "stat/batch/record/hooks.h"
#include "stat/batch/record/meter.h"
#include "control/stat.h"

/* One run of perf stat --batch or perf batch record. */
struct batch_stat {
	struct batch_opts	opts;
	struct evlist		*evlist;
	struct perf_stat_config	*config;
	struct target		*target;
	struct stat_control	*control;

	struct batch_meter	meter;
	struct batch_offer	offer;
	struct batch_collector	collector;
	struct batch_sink	*sink;
	/* Of the control fd's next batch. */
	enum batch_kind		kind;
	struct perfctl_pace	pace;
};

extern const struct control_command batch_stat__commands[];

void batch_stat__end_incomplete(struct stat_control *control);
/* Measures empty batches over a control fd of its own. Returns 0 or a negative errno. */
int batch_stat__calibrate(struct batch_stat *batches);

#endif /* __PERF_STAT_BATCH_RECORD_STAT_H */
