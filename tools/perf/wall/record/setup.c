// SPDX-License-Identifier: GPL-2.0
/* Chooses how --wall records: with BPF, or else with the best perf events that it may have. */
#include <api/fs/tracing_path.h>
#include <fcntl.h>
#include <linux/kernel.h>
#include <unistd.h>
#include "common/compat.h"
#include "util/callchain.h"
#include "util/clockid.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/record.h"
#include "wall/record/hooks.h"
#include "wall/record/source.h"

/* Enough to tell a stack's share of ten seconds to within two points. */
#define CLOCK_RATE 499

static bool may_trace(void)
{
	char *path = get_events_file("sched/sched_switch/format");
	/* Not access(), which disregards the capabilities of a user who is not root. */
	bool is_readable = path && !faccessat(AT_FDCWD, path, R_OK, AT_EACCESS);

	put_events_file(path);
	return is_readable && perf_event_paranoid_check(-1);
}

/* What the user has asked for that only perf events can do, or NULL. */
static const char *needs_perf_events(const struct wall_host *host)
{
	if (evlist__nr_entries(host->evlist) > 1)
		return "-e";
	if (host->opts->target.cpu_list)
		return "-C";
	if (switch_in_opts__are_given(host->switch_in) || host->opts->record_switch_events)
		return "--switch-in, --wakeups or --switch-events";
	if (host->opts->overwrite)
		return "--overwrite";
	return NULL;
}

static int use_perf_events(const struct wall_host *host, struct wall_target *target,
			   const char *option)
{
	struct record_opts *opts = host->opts;

	if (!may_trace()) {
		pr_warning("Without root, or tracefs and CAP_PERFMON, the report will have no wakers, preemptors or\n"
			   "stacks of waits, will not tell sleep from I/O, and will count a wait for a CPU after a\n"
			   "wake-up as blocked.\n");
	} else {
		pr_warning("%s%s, so perf events take a stack at every switch.\n"
			   "A busy service may lose a third of its throughput, and the file may grow by 100 MB a second.\n",
			   option ? "BPF is not used with " : "BPF does not work here",
			   option ?: " (-v says why)");
		host->switch_in->wakeups = true;
	}
	opts->record_switch_events = true;
	wall_opts.notes_toggles = !host->switch_in->in_memory;
	if (wall_target__to_perf(target, &opts->target))
		return -1;
	/*
	 * libc has no frame pointers, so only DWARF finds the function that called it to wait. But
	 * here that copies stack memory into the file, so it is only for processes the user named.
	 */
	return opts->call_graph_set ? 0 :
	       record_opts__parse_callchain(opts, &callchain_param,
					    target->is_named ? "dwarf" : "fp", false);
}

static int set_defaults(struct record_opts *opts)
{
	const struct option clock_option = { .value = opts };

	opts->sample_cpu = true;
	if (opts->user_freq == UINT_MAX && opts->user_interval == ULLONG_MAX)
		opts->user_freq = CLOCK_RATE;
	return opts->use_clockid ? 0 : parse_clockid(&clock_option, "monotonic", 0);
}

static const char *conflict(const struct wall_host *host)
{
	if (!wall_opts.clock)
		return wall_opts.tree || wall_opts.has_stacks ? "--tree and --stacks need --wall" :
								NULL;
	if (host->switch_output)
		return "--switch-output would lose the waits that cross from file to file";
	if (wall_opts.tree && !host->opts->target.pid)
		return "--tree needs -p";
	return host->opts->sample_time ? NULL : "--wall needs timestamps: leave out --no-timestamp";
}

int wall__prepare_record(const struct wall_host *host)
{
	/* perf record keeps pointers into it. */
	static struct wall_target target;
	const char *problem = conflict(host), *option;

	if (problem)
		pr_err("%s\n", problem);
	if (problem || !wall_opts.clock)
		return !!problem;
	if (set_defaults(host->opts) || wall_target__init(&target, host))
		return -1;
	option = needs_perf_events(host);
	if (option || wall_source__new(host, &target))
		return use_perf_events(host, &target, option);
	return 0;
}
