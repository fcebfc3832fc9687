// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include "common/text.h"
#include "common/tracepoint.h"
#include "sched/events.h"
#include "sched/switch-in/options.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/record.h"

int switch_in__parse_mode(const struct option *option, const char *text, int unset)
{
	static const char *const names[] = { "bpf", "perf" };
	enum switch_in_mode *mode = option->value;
	int choice;

	*mode = unset ? SWITCH_IN__OFF : SWITCH_IN__ANY;
	if (unset || !text)
		return 0;
	choice = text__choice(text, names, ARRAY_SIZE(names));
	if (choice < 0)
		fprintf(stderr, "--switch-in takes bpf or perf, not '%s'\n", text);
	*mode = choice ? SWITCH_IN__PERF : SWITCH_IN__BPF;
	return choice < 0 ? -1 : 0;
}

int switch_in__explain_privilege(void)
{
	pr_err("--switch-in needs root; or a readable tracefs, and CAP_PERFMON or perf_event_paranoid=-1.\n"
	       "Without that, --switch-events gives the times of switches in both directions,\n"
	       "but no stacks, states or other tasks.\n");
	return -EINVAL;
}

struct evsel *switch_in__find_or_add(struct evlist *evlist, const char *name)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel->core.attr.type == PERF_TYPE_TRACEPOINT && evsel__name_is(evsel, name))
			return evsel__sample_every_hit(evsel) ? NULL : evsel;
	}
	return evlist__add_every_hit(evlist, name);
}

static const char *conflict(struct record_opts *opts)
{
	if (target__has_cpu(&opts->target))
		return "-a and -C need no --switch-in: use -e " SWITCH_EVENT;
	if (opts->overwrite)
		return "--switch-in does not work with --overwrite; use --snapshot-queue";
	return opts->sample_time ? NULL : "--switch-in needs timestamps: leave out --no-timestamp";
}

struct evsel *switch_in__configure(struct record_opts *opts, struct evlist *evlist)
{
	const char *problem = conflict(opts);
	struct evsel *evsel = problem || !perf_event_paranoid_check(-1) ? NULL :
			      switch_in__find_or_add(evlist, SWITCH_EVENT);

	if (evsel && (evsel->filter || !list_empty(&evsel->bpf_filters) || evsel->sample_read ||
		      evsel__leader(evsel)->sample_read))
		problem = "with --switch-in, give " SWITCH_EVENT " no filter and no :S";
	if (problem)
		pr_err("%s\n", problem);
	else if (!evsel)
		switch_in__explain_privilege();
	if (problem || !evsel)
		return NULL;

	/* -t has turned inheritance off, which would leave out the thread's children. */
	if (!opts->no_inherit_set)
		opts->no_inherit = false;
	opts->sample_time_set = true;
	evsel__set_sample_bit(evsel, CPU);
	/* perf report --latency needs each record's CPU. With these options, no id tells it. */
	opts->sample_cpu |= opts->target.per_thread || opts->tail_synthesize;
	return evsel;
}
