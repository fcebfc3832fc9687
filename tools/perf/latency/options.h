/* SPDX-License-Identifier: GPL-2.0 */
/* The options of perf record and perf report that are about latency. */
#ifndef __PERF_LATENCY_OPTIONS_H
#define __PERF_LATENCY_OPTIONS_H

#include <linux/types.h>
#include <subcmd/parse-options.h>
#include "common/option-list.h"

/* The records that tell which threads ran. */
enum latency_source {
	SOURCE__DEFAULT,
	SOURCE__SWITCHES,
	SOURCE__SAMPLES,
	/* Samples, and the switches to and from idle. */
	SOURCE__IDLE,
};

/* The threads that count towards a sample's parallelism, beside its own. */
enum latency_scope {
	SCOPE__DEFAULT,
	SCOPE__PROCESS,
	SCOPE__CGROUP,
	SCOPE__ALL,
};

extern const char * const latency_source_names[], * const latency_scope_names[];

#define MAX_PARALLELISM_RANGES 64

struct latency_opts {
	bool			latency;
	enum latency_source	source;
	enum latency_scope	scope;
	/* Of --parallelism. */
	struct {
		u32		low, high;
	} ranges[MAX_PARALLELISM_RANGES];
	unsigned int		nr_ranges;
};

int latency_opts__parse_record(const struct option *option, const char *text, int unset);
int latency_opts__parse_from(const struct option *option, const char *text, int unset);
int latency_opts__parse_scope(const struct option *option, const char *text, int unset);
int latency_opts__parse_ranges(const struct option *option, const char *text, int unset);

#define OPT_LATENCY_RECORD(opts)							\
	OPT_CALLBACK_OPTARG(0, "latency", opts, NULL, "switches|samples|idle",		\
			    "record for latency (default: samples with -a, else switches)", \
			    latency_opts__parse_record)

#define OPT_LATENCY_REPORT(opts) OPT_LIST(						\
	OPT_BOOLEAN(0, "latency", &(opts)->latency,					\
		    "weigh samples by wall time: each by its period over its parallelism"), \
	OPT_CALLBACK(0, "latency-scope", &(opts)->scope, "process|cgroup|all",		\
		     "whose running threads make up a sample's parallelism",		\
		     latency_opts__parse_scope),					\
	OPT_CALLBACK(0, "latency-from", &(opts)->source, "switches|samples",		\
		     "which records tell who was running", latency_opts__parse_from),	\
	OPT_CALLBACK(0, "parallelism", opts, "list",					\
		     "only the samples with such a parallelism, as in 1,64-128",	\
		     latency_opts__parse_ranges))

/* Whether one of the ranges of --parallelism has that number. */
bool latency_opts__admit(const struct latency_opts *opts, u32 parallelism);

#endif /* __PERF_LATENCY_OPTIONS_H */
