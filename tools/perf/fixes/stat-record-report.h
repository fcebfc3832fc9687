/* SPDX-License-Identifier: GPL-2.0 */
/* Makes perf stat report print the rows that perf stat record printed. For builtin-stat.c. */
#ifndef __PERF_FIXES_STAT_RECORD_REPORT_H
#define __PERF_FIXES_STAT_RECORD_REPORT_H

#include <errno.h>
#include <linux/time64.h>
#include <stdlib.h>
#include <string.h>
#include <subcmd/parse-options.h>
#include "common/compat.h"
#include "common/option-list.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/session.h"
#include "util/stat.h"

/* In header.misc of STAT_CONFIG: rates go by each interval's real length, and not by -I. */
#define STAT_CONFIG_MISC_REAL_LENGTHS 1

static struct {
	bool	has_real_lengths;
	/* The time of the previous round. */
	u64	time;
} stat_report;

#define OPT_STAT_REPORT(config) \
	OPT_LIST(OPT_STRING('x', "field-separator", &(config)->csv_sep, "separator", "print CSV"), \
		 OPT_BOOLEAN('j', "json-output", &(config)->json_output, "print JSON"))

/* parse_options() for "record" and "report". perf stat alone would ignore their -x. */
static inline int stat_subcommand__parse(struct perf_stat_config *config, int argc,
					 const char **argv, const struct option *options,
					 const char * const usage[], int flags)
{
	const char *before = config->csv_sep;

	argc = parse_options(argc, argv, options, usage, flags);
	config->csv_output |= config->csv_sep && config->csv_sep != before;
	config->csv_sep = config->csv_sep ?: before;
	if (!strcmp(config->csv_sep, "\\t"))
		config->csv_sep = "\t";
	return argc;
}

static inline void stat_record__mark_real_lengths(union perf_event *event)
{
	if (event->header.type == PERF_RECORD_STAT_CONFIG)
		event->header.misc |= STAT_CONFIG_MISC_REAL_LENGTHS;
}

/* Without the features, nothing says which core or socket a CPU is in. */
static inline int stat_report__need_topology(struct perf_session *session,
					     struct perf_stat_config *config)
{
	const struct perf_cpu_map *cpus = evlist__core(session->evlist)->user_requested_cpus;
	struct perf_env *env = &session->header.env;

	if (env->cpu || perf_data__is_pipe(session->data) || config->aggr_mode == AGGR_GLOBAL ||
	    config->aggr_mode == AGGR_THREAD)
		return 0;
	if (config->aggr_mode != AGGR_NONE)
		pr_warning("The file lacks the CPU topology, so each CPU is shown by itself.\n");
	config->aggr_mode = AGGR_NONE;
	env->cpu = calloc((size_t)perf_cpu_map__max(cpus).cpu + 2, sizeof(*env->cpu));
	return env->cpu ? 0 : -ENOMEM;
}

/* 7.3's default events start with a duration_time for each of several metrics. One row will do. */
static inline void stat_report__hide_repeated_times(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (!evsel__name_is(evsel, "duration_time"))
			return;
		/* perf takes it for merged, and adds its counts to no other event's. */
		if (evsel != evlist__first(evlist))
			evsel->first_wildcard_match = evsel;
	}
}

/* Call it at the STAT_CONFIG record. It sets what a live perf stat learns as it opens events. */
static inline int stat_report__start(struct perf_session *session, struct perf_stat_config *config,
				     const union perf_event *event)
{
	struct evsel *evsel;

	stat_report.has_real_lengths = event->header.misc & STAT_CONFIG_MISC_REAL_LENGTHS;
	evlist__for_each_entry(session->evlist, evsel) {
		/* Each event that was supported has counts in the file, which set this again. */
		evsel->supported = false;
		if (evsel->unit && strlen(evsel->unit) > config->unit_width)
			config->unit_width = strlen(evsel->unit);
	}
	stat_report__hide_repeated_times(session->evlist);
	return stat_report__need_topology(session, config);
}

/* Each interval starts from zero, and has a length of its own for the rates. */
static inline void stat_report__begin_round(struct evlist *evlist,
					    const struct perf_stat_config *config,
					    const struct perf_record_stat_round *round)
{
	u64 nominal = (u64)config->interval * NSEC_PER_MSEC;
	struct evsel *evsel;

	evlist__reset_aggr_stats(evlist);
	evlist__for_each_entry(evlist, evsel)
		evsel->err = evsel->supported ? 0 : -ENOENT;
	if (round->type != PERF_STAT_ROUND_TYPE__INTERVAL)
		return;
	init_stats(config->walltime_nsecs_stats);
	update_stats(config->walltime_nsecs_stats,
		     stat_report.has_real_lengths ? round->time - stat_report.time : nominal);
	stat_report.time = round->time;
}

/* Call it after the last row. Returns perf's exit status: @err, unless rows may be missing. */
static inline int stat_report__finish(const struct perf_data *data, int err)
{
	if (!data->is_salvaged)
		return err;
	pr_err("%s is truncated, or perf was killed or is still recording: rows may be missing.\n",
	       data->path);
	return 1;
}

#endif /* __PERF_FIXES_STAT_RECORD_REPORT_H */
