/* SPDX-License-Identifier: GPL-2.0 */
/* The option --leader-sampling, and the fractions of a millisecond that it allows in -I. */
#ifndef __PERF_STAT_LEADER_OPTIONS_H
#define __PERF_STAT_LEADER_OPTIONS_H

#include <linux/types.h>
#include <subcmd/parse-options.h>

#define LEADER_DEFAULT_EVENT "cpu-clock"

struct perf_stat_config;
struct target;

struct leader_opts {
	/* NULL without --leader-sampling. */
	const char	*event;
	/* In nanoseconds. Before the check, it is 0 if -I was a whole number of milliseconds. */
	u64		interval;
};

int leader_opts__parse_interval(const struct option *option, const char *text, int unset);

#define OPT_LEADER_INTERVAL(opts, ms) {							\
	.type = OPTION_CALLBACK, .short_name = 'I', .long_name = "interval-print",	\
	.value = (ms), .data = (opts), .argh = "n", .callback = leader_opts__parse_interval, \
	.help = "ms between rows; below 100, --leader-sampling costs far less" }

#define OPT_LEADER_SAMPLING(opts)							\
	OPT_STRING_OPTARG(0, "leader-sampling", &(opts)->event, "event",		\
			  "have each CPU store its own counts for -I, down to 0.1 ms, "	\
			  "at each tick of the event", LEADER_DEFAULT_EVENT)

/* Returns 0, or prints which options conflict and returns -EINVAL. */
int leader_opts__check(struct leader_opts *opts, const struct perf_stat_config *config,
		       struct target *target, bool forks);

#endif /* __PERF_STAT_LEADER_OPTIONS_H */
