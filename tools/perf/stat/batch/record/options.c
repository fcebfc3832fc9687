// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <stdio.h>
#include "common/compat.h"
#include "common/units.h"
#include "stat/batch/record/options.h"
#include "stat/batch/record/shm.h"
#include "stat/rows.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/stat.h"
#include "util/target.h"

#define MIN_BUFFER	(64ULL << 10)
#define MAX_BUFFER	(1ULL << 30)

int batch_opts__parse_buffer(const struct option *option, const char *text, int unset)
{
	u64 *size = option->value;

	*size = 0;
	if (unset || (!units__parse_size(text, size) && *size >= MIN_BUFFER && *size <= MAX_BUFFER))
		return 0;
	fprintf(stderr, "--batch-buffer takes a size from 64K to 1G, not '%s'\n", text);
	return -1;
}

static const char *conflict(const struct batch_opts *opts, const struct perf_stat_config *config,
			    const struct target *target, bool forks)
{
	if (config->interval || config->interval_clear)
		return "--batch prints a row for each batch, and -I one for each interval: use one";
	if (config->run_count != 1)
		return "--batch measures one run: leave out -r";
	if (target->initial_delay > 0)
		return "with --batch, the batches say when to count: leave out -D";
	if (config->iostat_run)
		return "--batch does not work with --iostat";
	if (target->use_bpf || target->bpf_str)
		return "--batch does not work with BPF counters";
	if (config->ctl_fd < 0 && !forks && !probe_opts__any(&opts->probes))
		return "nothing would mark batches: give --control, or a command with libperfctl";
	if (opts->to_file && (config->csv_output || config->json_output || config->summary))
		return "-x, -j and --summary are for printing: see 'perf batch report'";
	if (opts->to_file && !strcmp(opts->path, "-"))
		return "perf batch record does not write to stdout: give -o a file";
	return NULL;
}

int batch_opts__check(struct batch_opts *opts, struct perf_stat_config *config,
		      struct target *target, const char **output_name, bool forks,
		      bool is_stat_record)
{
	const char *problem = opts->buffer ? "--batch-buffer needs --batch" : NULL;

	if (opts->whole_command && !*output_name) {
		fprintf(stderr, "perf batch: put both commands in quotes, after all options\n");
		return -EINVAL;
	}
	/* If the user has said what marks the batches, it is an error that there are none. */
	opts->whole_command &= config->ctl_fd < 0 && !probe_opts__any(&opts->probes);
	if (probe_opts__any(&opts->probes))
		problem = "--function, --begin and --end need --batch";
	if (opts->to_file) {
		opts->enabled = true;
		opts->path = *output_name ?: BATCH_DEFAULT_FILE;
		*output_name = NULL;
	}
	if (opts->enabled) {
		problem = is_stat_record ? "batches are stored by 'perf batch record'" :
					   conflict(opts, config, target, forks);
		problem = problem ?: probe_opts__check(&opts->probes, config, target, forks);
		/* The kernel allocates all of the probes' buffer at once. */
		if (!opts->buffer && probe_opts__any(&opts->probes))
			opts->buffer = BATCH_RING_LAP;
		opts->buffer = opts->buffer ?: batch_shm__default_size();
		/* batch_stat__start() enables perf's counters, if they are needed. */
		if (!opts->whole_command)
			target->initial_delay = -1;
	}
	if (opts->companion && !opts->to_file)
		problem = "--wall is an option of 'perf batch record'";
	if (problem)
		fprintf(stderr, "%s\n", problem);
	return problem ? -EINVAL : 0;
}

int batch_opts__check_events(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		bool is_tool = evsel__is_non_perf_event_open_pmu(evsel);

		if ((is_tool && !evsel__is_duration(evsel)) || evsel__is_retire_lat(evsel) ||
		    evsel->bpf_counter || evsel__match_bpf_counter_events(evsel__name(evsel))) {
			fprintf(stderr, "--batch cannot read %s at a batch's ends: leave it out\n",
				evsel__name(evsel));
			return -EINVAL;
		}
	}
	return 0;
}
