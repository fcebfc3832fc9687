// SPDX-License-Identifier: GPL-2.0
/* perf record --latency: adds what the report will need to tell which threads ran when. */
#include <errno.h>
#include "common/tracepoint.h"
#include "latency/hooks.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/record.h"

#define NO_TIMER "these events' samples say nothing about time: add -e cycles or -e cpu-clock, or use --latency=switches"
#define IDLE_NEEDS_KERNEL "--latency=idle needs an event in the kernel: leave out --all-user, and add :u to your events"

static const char *add_idle_switches(struct evlist *evlist)
{
	struct evsel *evsel = evlist__add_every_hit(evlist, SWITCH_EVENT);

	if (!evsel)
		return "--latency=idle needs access to the tracepoint sched:sched_switch";
	evsel->no_aux_samples = true;
	/* A file does not keep filters, so the name has to say that this is not all switches. */
	free(evsel->name);
	evsel->name = strdup(IDLE_SWITCH_NAME);
	return !evsel->name || evsel__set_filter(evsel, "prev_pid == 0 || next_pid == 0") ?
	       "out of memory" : NULL;
}

static const char *prepare(enum latency_source source, struct record_opts *record,
			   struct evlist *evlist)
{
	bool whole_cpus = target__has_cpu(&record->target) && !target__has_task(&record->target);

	if (!record->sample_time)
		return "--latency needs timestamps: leave out --no-timestamp";
	record->sample_time_set = true;

	if (source == SOURCE__SWITCHES || (!source && !whole_cpus)) {
		record->record_switch_events = true;
		/* Records are lost by CPU, so the report must know which threads ran there. */
		record->sample_cpu = true;
		return NULL;
	}
	if (!whole_cpus)
		return "--latency=samples and --latency=idle need -a or -C; else use --latency";
	if (!evlist__first_timer(evlist))
		return NO_TIMER;
	if (source == SOURCE__IDLE && record->all_user)
		return IDLE_NEEDS_KERNEL;
	return source == SOURCE__IDLE ? add_idle_switches(evlist) : NULL;
}

int latency__prepare_record(const struct latency_opts *opts, struct record_opts *record,
			    struct evlist *evlist)
{
	const char *problem = opts->latency ? prepare(opts->source, record, evlist) : NULL;

	if (problem)
		pr_err("%s\n", problem);
	return problem ? -EINVAL : 0;
}
