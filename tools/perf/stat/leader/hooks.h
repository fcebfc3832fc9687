/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What builtin-stat.c calls for --leader-sampling; see patches/leader.cocci. All of leader
 * sampling runs in perf's main thread.
 */
#ifndef __PERF_STAT_LEADER_HOOKS_H
#define __PERF_STAT_LEADER_HOOKS_H

#include "common/toggle-watch.h"
#include "stat/leader/collector.h"
#include "stat/leader/options.h"

struct perf_record_stat_round;
struct perf_session;
struct stat_control;

/* One run. It starts as all zeroes, and without --leader-sampling its functions do nothing. */
struct leader_stat {
	struct leader_opts	opts;
	/* NULL until it has started. */
	struct evlist		*evlist;
	struct perf_stat_config	*config;
	struct leader_collector	collector;
	struct toggle_watch	toggles;
	u64			rows_per_pass;
	/* When perf is to wake for each purpose, or NEVER. */
	u64			pass_at, read_at, restart_at;
	bool			finished;
};

/*
 * The events must be open, and not yet enabled. @session is NULL except in perf stat record.
 * Returns 0, or prints the cause and returns -1.
 */
int leader_stat__start(struct leader_stat *stat, struct evlist *evlist,
		       struct perf_stat_config *config, struct target *target,
		       struct stat_control *control, struct perf_session *session,
		       u64 *bytes_written);
/* The time that the rows cover, or else @measured. */
u64 leader_stat__elapsed(const struct leader_stat *stat, u64 measured);
/* Prints the totals of missing ticks. Returns perf's exit status, which so far is @status. */
int leader_stat__exit(struct leader_stat *stat, int status);

/* For perf stat report: prints a round whose header.misc is set. @output starts zeroed. */
int leader_report__round(struct leader_output *output, struct evlist *evlist,
			 struct perf_stat_config *config, struct target *target,
			 const struct perf_record_stat_round *round);
/* Returns @err, or else the error of the output. */
int leader_report__exit(struct leader_output *output, int err);

#endif /* __PERF_STAT_LEADER_HOOKS_H */
