// SPDX-License-Identifier: GPL-2.0
/* The options that let the recorder run unattended. */
#include <grp.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>
#include "common/text.h"
#include "snapshot/options.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/parse-events.h"

#define DEFAULT_MIN_INTERVAL	(60ULL * NSEC_PER_SEC)
#define TIMES			"0 to 1440m, with the unit us, ms, s or m"

static int too_many(const struct option *opt)
{
	pr_err("--%s may be given at most %d times\n", opt->long_name, MAX_TRIGGERS);
	return -1;
}

int snapshot_opts__parse_pressure(const struct option *opt, const char *str, int unset)
{
	struct snapshot_opts *opts = opt->value;

	if (unset) {
		opts->nr_pressures = 0;
		return 0;
	}
	if (opts->nr_pressures == MAX_TRIGGERS)
		return too_many(opt);
	if (value__parse_pressure(str, &opts->pressures[opts->nr_pressures]))
		return snapshot_opts__bad_value(opt, str,
						"cpu, memory or io and a percentage from 0.01 to 100, as in cpu:40");
	opts->nr_pressures++;
	return 0;
}

void snapshot_opts__exit(struct snapshot_opts *opts)
{
	while (opts->nr_events) {
		struct event_opt *event = &opts->events[--opts->nr_events];

		evlist__delete(event->evlist);
		free(event->name);
	}
}

static bool parse_tracepoints(struct event_opt *event)
{
	struct parse_events_error error;
	struct evsel *evsel;
	int err;

	parse_events_error__init(&error);
	err = parse_events(event->evlist, event->name, &error);
	if (err)
		parse_events_error__print(&error, event->name);
	parse_events_error__exit(&error);

	evlist__for_each_entry(event->evlist, evsel)
		err |= evsel->core.attr.type != PERF_TYPE_TRACEPOINT;
	return !err && !evlist__empty(event->evlist);
}

int snapshot_opts__parse_event(const struct option *opt, const char *str, int unset)
{
	struct snapshot_opts *opts = opt->value;
	struct event_opt *event;

	if (unset) {
		snapshot_opts__exit(opts);
		return 0;
	}
	if (opts->nr_events == MAX_TRIGGERS)
		return too_many(opt);

	event = &opts->events[opts->nr_events++];
	*event = (struct event_opt){ .name = strdup(str), .evlist = evlist__new() };
	if (!event->name || !event->evlist)
		return -1;
	if (text__word(str, event->name, strlen(str) + 1) || !parse_tracepoints(event)) {
		snapshot_opts__bad_value(opt, str, "a tracepoint from 'perf list tracepoint'");
		pr_err("Add a uprobe or an SDT event with 'perf probe' first. A filter goes in a --filter that follows.\n");
		return -1;
	}
	opts->nr_recorded = opts->recorded ? opts->recorded->core.nr_entries : 0;
	return 0;
}

/* --filter and --exclude-perf are for the event before them. NULL if that is of -e. */
static struct event_opt *last_event(struct snapshot_opts *opts)
{
	if (!opts->nr_events ||
	    (opts->recorded && opts->recorded->core.nr_entries != opts->nr_recorded))
		return NULL;
	return &opts->events[opts->nr_events - 1];
}

int snapshot_opts__parse_filter(const struct option *opt, const char *str, int unset)
{
	struct snapshot_opts *opts = opt->value;
	struct event_opt *event = last_event(opts);
	struct option for_evlist = { .value = event ? &event->evlist : &opts->recorded };

	return parse_filter(&for_evlist, str, unset);
}

int snapshot_opts__parse_exclude_perf(const struct option *opt, const char *str, int unset)
{
	struct snapshot_opts *opts = opt->value;
	struct event_opt *event = last_event(opts);
	struct option for_evlist = { .value = event ? &event->evlist : &opts->recorded };

	if (event)
		event->exclude_perf = true;
	return exclude_perf(&for_evlist, str, unset);
}

int snapshot_opts__parse_after(const struct option *opt, const char *str, int unset)
{
	struct snapshot_opts *opts = opt->value;

	if (value__parse_time(unset ? "0" : str, &opts->after))
		return snapshot_opts__bad_value(opt, str, TIMES);
	return 0;
}

int snapshot_opts__parse_min_interval(const struct option *opt, const char *str, int unset)
{
	struct snapshot_opts *opts = opt->value;

	opts->min_interval_set = !unset;
	if (!unset && value__parse_time(str, &opts->min_interval))
		return snapshot_opts__bad_value(opt, str, TIMES);
	return 0;
}

u64 snapshot_opts__min_interval(const struct snapshot_opts *opts)
{
	return opts->min_interval_set ? opts->min_interval : DEFAULT_MIN_INTERVAL;
}

int snapshot_opts__parse_dump(const struct option *opt, const char *str, int unset)
{
	static const char *const names[] = { "manual", "idle" };
	struct snapshot_opts *opts = opt->value;
	int choice = unset ? 0 : text__choice(str, names, ARRAY_SIZE(names));

	opts->dump_when_idle = choice > 0;
	return choice < 0 ? snapshot_opts__bad_value(opt, str, "manual or idle") : 0;
}

int snapshot_opts__parse_group(const struct option *opt, const char *str, int unset)
{
	struct snapshot_opts *opts = opt->value;
	const struct group *group;
	unsigned long long gid;
	char name[256];

	opts->group_set = !unset;
	if (unset)
		return 0;
	if (!text__word(str, name, sizeof(name))) {
		group = getgrnam(name);
		gid = group ? group->gr_gid : strtoull(name, NULL, 10);
		opts->group = (gid_t)gid;
		if ((group || !name[strspn(name, "0123456789")]) && gid < (gid_t)-1)
			return 0;
	}
	return snapshot_opts__bad_value(opt, str, "the name of a group that exists, or a number");
}
