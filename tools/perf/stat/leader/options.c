// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <stdio.h>
#include <stdlib.h>
#include "common/units.h"
#include "stat/leader/options.h"
#include "util/stat.h"
#include "util/target.h"

#define MIN_INTERVAL	((u64)100 * NSEC_PER_USEC)
#define MAX_INTERVAL	((u64)INT_MAX * NSEC_PER_MSEC)

int leader_opts__parse_interval(const struct option *option, const char *text, int unset)
{
	struct leader_opts *opts = option->data;
	unsigned int *ms = option->value;
	char in_ms[64], *end;

	opts->interval = 0;
	*ms = 0;
	if (unset)
		return 0;
	*ms = strtol(text, &end, 10);
	if (!*end && *text != '-')
		return 0;

	if (snprintf(in_ms, sizeof(in_ms), "%s ms", text) >= (int)sizeof(in_ms) ||
	    (units__parse_duration(in_ms, &opts->interval) &&
	     units__parse_duration(text, &opts->interval)) ||
	    !opts->interval || opts->interval > MAX_INTERVAL) {
		fprintf(stderr, "-I takes a number of milliseconds, such as 100 or 0.5, not '%s'\n",
			text);
		return -1;
	}
	/* Upstream's code only needs to see that there is an interval. */
	*ms = DIV_ROUND_UP(opts->interval, NSEC_PER_MSEC);
	return 0;
}

static const char *conflict(const struct leader_opts *opts, const struct perf_stat_config *config,
			    struct target *target, bool forks)
{
	if (!config->interval)
		return "--leader-sampling needs an interval: give -I";
	if (opts->interval < MIN_INTERVAL || opts->interval > MAX_INTERVAL)
		return "with --leader-sampling, -I is from 0.1 ms to 24 days";
	if (target__has_task(target) || config->aggr_mode == AGGR_THREAD ||
	    (forks && !target__has_cpu(target)))
		return "--leader-sampling counts CPUs, not tasks: give -a or -C";
	if (config->run_count != 1)
		return "--leader-sampling measures one run: leave out -r";
	if (config->iostat_run)
		return "--leader-sampling does not work with --iostat";
	if (target->use_bpf || target->bpf_str)
		return "--leader-sampling does not work with BPF counters";
	if (config->null_run)
		return "--leader-sampling needs events: leave out -n";
	return NULL;
}

int leader_opts__check(struct leader_opts *opts, const struct perf_stat_config *config,
		       struct target *target, bool forks)
{
	const char *problem = NULL;

	if (opts->event) {
		opts->interval = opts->interval ?: (u64)config->interval * NSEC_PER_MSEC;
		problem = conflict(opts, config, target, forks);
	} else if (opts->interval) {
		problem = "without --leader-sampling, -I takes a whole number of ms and no unit";
	}
	if (problem)
		fprintf(stderr, "%s\n", problem);
	return problem ? -EINVAL : 0;
}
