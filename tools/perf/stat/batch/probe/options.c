// SPDX-License-Identifier: GPL-2.0
#include "stat/batch/probe/options.h"
#include "util/stat.h"
#include "util/target.h"

const char *probe_opts__check(struct probe_opts *opts, struct perf_stat_config *config,
			      struct target *target, bool forks)
{
	if (!probe_opts__any(opts))
		return NULL;
	if (opts->function && (opts->begin || opts->end))
		return "use --function, or --begin and --end, not both";
	if (!opts->function && !(opts->begin && opts->end))
		return "--begin and --end need each other";
	if (config->ctl_fd >= 0)
		return "the probes mark the batches: leave out --control";
	if (target->system_wide || target->cpu_list || (target->tid && !target->pid) ||
	    config->aggr_mode != AGGR_GLOBAL)
		return "probes count the calling thread: leave out -a, -A, -C, -t and --per-*";
	if (!forks && !target->pid)
		return "give a command to probe, or -p";

	opts->follows_children = !config->no_inherit;
	config->no_inherit = true;
	opts->pids = target->pid;
	target->tid = target->pid;
	target->pid = NULL;
	return NULL;
}

void probe_opts__restore(const struct probe_opts *opts, struct target *target)
{
	target->pid = opts->pids;
}
