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

struct latency_opts {
	/* Of perf record. The report's is symbol_conf.prefer_latency. */
	bool			latency;
	enum latency_source	source;
	enum latency_scope	scope;
};

int latency_opts__parse_record(const struct option *option, const char *text, int unset);
int latency_opts__parse_from(const struct option *option, const char *text, int unset);
int latency_opts__parse_scope(const struct option *option, const char *text, int unset);

#define OPT_LATENCY_RECORD(opts)							\
	OPT_CALLBACK_OPTARG(0, "latency", opts, NULL, "switches|samples|idle",		\
			    "record for latency (default: samples with -a, else switches)", \
			    latency_opts__parse_record)

#define OPT_LATENCY_REPORT(opts) OPT_LIST(						\
	OPT_CALLBACK(0, "latency-scope", &(opts)->scope, "process|cgroup|all",		\
		     "whose running threads make up a sample's parallelism",		\
		     latency_opts__parse_scope),					\
	OPT_CALLBACK(0, "latency-from", &(opts)->source, "switches|samples",		\
		     "which records tell who was running", latency_opts__parse_from))

#endif /* __PERF_LATENCY_OPTIONS_H */
