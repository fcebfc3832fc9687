/* SPDX-License-Identifier: GPL-2.0 */
/* The options that make batches out of a program's functions or USDT probes. */
#ifndef __PERF_STAT_BATCH_PROBE_OPTIONS_H
#define __PERF_STAT_BATCH_PROBE_OPTIONS_H

#include <stdbool.h>
#include <subcmd/parse-options.h>
#include "common/option-list.h"

struct perf_stat_config;
struct target;

struct probe_opts {
	const char	*function, *begin, *end;
	/* From -p and --no-inherit. */
	const char	*pids;
	bool		follows_children;
};

#define OPT_BATCH_PROBES(opts) OPT_LIST(						\
	OPT_STRING(0, "function", &(opts)->function, "[binary:]name",			\
		   "make each call of this function a batch"),				\
	OPT_STRING(0, "begin", &(opts)->begin, "[binary:]probe",			\
		   "begin a batch at this USDT probe or function"),			\
	OPT_STRING(0, "end", &(opts)->end, "[binary:]probe",				\
		   "end the batch at this USDT probe or function"))

static inline bool probe_opts__any(const struct probe_opts *opts)
{
	return opts->function || opts->begin || opts->end;
}

/*
 * Returns NULL, or what is wrong. perf stat's own counters stay off, so this keeps them from
 * slowing down each fork, and gives them one thread of each process.
 */
const char *probe_opts__check(struct probe_opts *opts, struct perf_stat_config *config,
			      struct target *target, bool forks);
/* Once perf stat has its list of threads, this gives @target its processes back. */
void probe_opts__restore(const struct probe_opts *opts, struct target *target);

#endif /* __PERF_STAT_BATCH_PROBE_OPTIONS_H */
