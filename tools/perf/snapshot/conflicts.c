// SPDX-License-Identifier: GPL-2.0
/* Refuses the options and events of perf record that cannot work with --snapshot-queue. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include "common/compat.h"
#include "perf.h"
#include "snapshot/options.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/record.h"
#include "util/util.h"

struct conflict {
	bool		present;
	const char	*what, *why;
};

static int refuse_any(const struct conflict *conflicts, size_t nr)
{
	for (size_t i = 0; i < nr; i++) {
		if (conflicts[i].present) {
			pr_err("--snapshot-queue cannot be used with %s: %s\n",
			       conflicts[i].what, conflicts[i].why);
			return -EINVAL;
		}
	}
	return 0;
}

static bool is_steady(clockid_t clock)
{
	return clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_RAW || clock == CLOCK_BOOTTIME;
}

/* A take compares the clock with the samples' times, which lack a time namespace's offsets. */
static bool clocks_are_offset(void)
{
	FILE *file = fopen("/proc/self/timens_offsets", "re");
	bool offset = false;
	int c;

	while (file && (c = getc(file)) != EOF)
		offset |= c >= '1' && c <= '9';
	if (file)
		fclose(file);
	return offset;
}

static int check_conflicts(const struct snapshot_host *host)
{
	static const char own_history[] = "the queue keeps its own history; leave that out";
	static const char own_writer[] = "the queue does its own writing; leave that out";
	static const char no_past[] = "their records are not kept past the window; leave that out";
	const struct record_opts *opts = host->opts;
	const struct conflict conflicts[] = {
		{ opts->overwrite, "--overwrite", own_history },
		{ opts->tail_synthesize, "--tail-synthesize", own_history },
		{ host->switch_output, "--switch-output or --switch-output-event",
		  "SIGUSR2 already takes a snapshot; leave that out" },
		{ opts->threads_spec, "--threads", own_writer },
		{ opts->nr_cblocks, "--aio", "the queue does its own writing; use --no-aio" },
		{ opts->affinity != PERF_AFFINITY_SYS, "--affinity", own_writer },
		{ host->max_size, "--max-size", "use --snapshot-memory and --snapshot-disk" },
		{ host->max_files < 0, "a negative --switch-max-files", "give 1 or more" },
		{ host->data->path && !strcmp(host->data->path, "-"), "-o -",
		  "each snapshot is a file; give a name" },
		{ opts->kcore, "--kcore", "each snapshot is a single file; leave that out" },
		{ host->off_cpu, "--off-cpu", "its totals come at exit; use --switch-events" },
		{ opts->record_namespaces, "--namespaces", no_past },
		{ opts->auxtrace_snapshot_opts || opts->auxtrace_sample_opts,
		  "-S or --aux-sample", "it holds no AUX area data; leave that out" },
		{ perf_guest, "guests", "it follows the host's tasks only" },
		{ opts->use_clockid && !is_steady(opts->clockid), "that --clockid",
		  "use monotonic, monotonic_raw or boottime" },
		{ clocks_are_offset(), "a time namespace", "run perf outside it" },
	};

	return refuse_any(conflicts, ARRAY_SIZE(conflicts));
}

int snapshot_opts__check(const struct snapshot_opts *opts, const struct snapshot_host *host)
{
	const char *workload = host->workload;

	if (!opts->length) {
		if (!opts->window && !opts->memory && !opts->when_full_set &&
		    !opts->triggers.nr_pressures && !opts->triggers.nr_events && !opts->after &&
		    !opts->triggers.min_interval_set && !opts->dump_when_idle && !opts->group_set &&
		    !opts->disk && !opts->exec && !opts->exec_timeout && !opts->store)
			return 0;
		pr_err("The other --snapshot-* options need --snapshot-queue\n");
		return -EINVAL;
	}
	if (workload && *workload && !workload[strspn(workload, "0123456789")]) {
		pr_err("'%s' would be run as the workload: write --snapshot-queue=%s\n",
		       workload, workload);
		return -EINVAL;
	}
	return check_conflicts(host);
}

int snapshot_opts__check_events(const struct snapshot_host *host)
{
	struct evsel *evsel;

	evlist__for_each_entry(host->evlist, evsel) {
		const struct perf_event_attr *attr = &evsel->core.attr;
		const struct conflict conflicts[] = {
			{ host->opts->full_auxtrace, "AUX area events",
			  "use -S in place of the queue" },
			{ attr->write_backward, "the overwrite term",
			  "the queue keeps its own history; leave that out" },
			{ !(attr->sample_type & PERF_SAMPLE_TIME),
			  "samples without timestamps", "leave out --no-timestamp and time=0" },
			{ attr->sample_type & PERF_SAMPLE_READ, "the :S modifier",
			  "a snapshot's first sample would count all since the start" },
			{ attr->defer_callchain, "deferred call graphs",
			  "a stack may come after its snapshot; leave out ',defer'" },
		};

		if (refuse_any(conflicts, ARRAY_SIZE(conflicts)))
			return -EINVAL;
	}
	return 0;
}
