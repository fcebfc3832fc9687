/* SPDX-License-Identifier: GPL-2.0 */
/* What builtin-stat.c calls; see patches/leader.cocci. */
#ifndef __PERF_STAT_LEADER_HOOKS_H
#define __PERF_STAT_LEADER_HOOKS_H

#include "stat/leader/options.h"

struct evlist;
struct leader_report;
struct leader_stat;
struct perf_record_stat_round;
struct perf_session;
struct stat_control;
union perf_event;

struct leader_setting {
	struct evlist		*evlist;
	struct perf_stat_config	*config;
	struct target		*target;
	struct stat_control	*control;
	/* NULL but for perf stat record. */
	struct perf_session	*session;
	u64			*bytes_written;
};

/* The events are open, and not yet enabled. Prints what is wrong. */
int leader_stat__new(struct leader_stat **stat, const struct leader_opts *opts,
		     const struct leader_setting *setting);
/* The time that the rows cover. */
u64 leader_stat__elapsed(const struct leader_stat *stat);
/* Prints the totals of the losses. Returns perf's exit status, which so far is @status. */
int leader_stat__delete(struct leader_stat *stat, int status);

/* Stores the counts as stock does, and the mark. */
int leader_report__stat(struct perf_session *session, union perf_event *event);
/* Prints a round whose header.misc is set. */
int leader_report__round(struct leader_report **report, struct evlist *evlist,
			 struct perf_stat_config *config, struct target *target,
			 const struct perf_record_stat_round *round);
/* Returns @err, or else one of its own. */
int leader_report__delete(struct leader_report *report, int err);

#endif /* __PERF_STAT_LEADER_HOOKS_H */
