// SPDX-License-Identifier: GPL-2.0
#include <grp.h>
#include <stdlib.h>
#include <string.h>
#include "common/text.h"
#include "common/units.h"
#include "snapshot/history/queue.h"
#include "snapshot/options.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/parse-events.h"
#include "util/record.h"

#define DEFAULT_LENGTH		8
#define MIN_WINDOW		NSEC_PER_MSEC
#define MIN_MEMORY		(1 << 20)
#define TIMES			"0 to 1440m, with the unit us, ms, s or m"

static int bad_value(const struct option *opt, const char *str, const char *expected)
{
	pr_err("--%s takes %s, not '%s'\n", opt->long_name, expected, str);
	return -1;
}

int snapshot_opts__parse_length(const struct option *opt, const char *str, int unset)
{
	struct snapshot_opts *opts = opt->value;
	long length = unset ? 0 : DEFAULT_LENGTH;
	char *end;

	if (str) {
		length = strtol(str, &end, 10);
		if (end[strspn(end, BLANKS)] || length < 1 || length > QUEUE_MAX_LENGTH)
			return bad_value(opt, str, "a number from 1 to 1024");
	}
	opts->length = length;
	return 0;
}

int snapshot_opts__parse_window(const struct option *opt, const char *str, int unset)
{
	struct snapshot_opts *opts = opt->value;

	opts->window = 0;
	if (!unset && (units__parse_duration(str, &opts->window) ||
		       opts->window < MIN_WINDOW || opts->window > VALUE_MAX_TIME))
		return bad_value(opt, str, "1ms to 1440m, with the unit us, ms, s or m");
	return 0;
}

int snapshot_opts__parse_memory(const struct option *opt, const char *str, int unset)
{
	struct snapshot_opts *opts = opt->value;

	opts->memory = 0;
	if (!unset && (units__parse_size(str, &opts->memory) || opts->memory < MIN_MEMORY))
		return bad_value(opt, str, "1M or more, with the unit K, M or G");
	return 0;
}

int snapshot_opts__parse_full(const struct option *opt, const char *str, int unset)
{
	struct snapshot_opts *opts = opt->value;

	opts->when_full = unset ? QUEUE_FULL__DUMP :
			  text__choice(str, queue_full_names, QUEUE_FULL__MAX);
	opts->when_full_set = !unset;
	if (opts->when_full < 0)
		return bad_value(opt, str, "dump, drop-oldest or refuse");
	return 0;
}

static int too_many(const struct option *opt)
{
	pr_err("--%s may be given at most %d times\n", opt->long_name, MAX_TRIGGERS);
	return -1;
}

int snapshot_opts__parse_pressure(const struct option *opt, const char *str, int unset)
{
	struct trigger_opts *opts = &((struct snapshot_opts *)opt->value)->triggers;

	if (unset) {
		opts->nr_pressures = 0;
		return 0;
	}
	if (opts->nr_pressures == MAX_TRIGGERS)
		return too_many(opt);
	if (value__parse_pressure(str, &opts->pressures[opts->nr_pressures]))
		return bad_value(opt, str,
				 "cpu, memory or io and a percentage from 0.01 to 100, as in cpu:40");
	opts->nr_pressures++;
	return 0;
}

void snapshot_opts__exit(struct snapshot_opts *opts)
{
	while (opts->triggers.nr_events) {
		struct event_opt *event = &opts->triggers.events[--opts->triggers.nr_events];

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

/* perf script also parses perf record's options, to find the workload. It has no evlist. */
static int nr_recorded(const struct snapshot_opts *opts)
{
	return opts->recorded ? opts->recorded->core.nr_entries : 0;
}

/* --filter and --exclude-perf are for the event before them, of -e or of --snapshot-on-event. */
static int parse_any_filter(const struct option *opt, const char *str, int unset)
{
	struct snapshot_opts *opts = opt->value;
	struct option for_evlist = { .value = &opts->recorded };
	bool is_exclusion = opt->flags & PARSE_OPT_NOARG;

	if (opts->triggers.nr_events && nr_recorded(opts) == opts->nr_recorded) {
		struct event_opt *event = &opts->triggers.events[opts->triggers.nr_events - 1];

		for_evlist.value = &event->evlist;
		event->exclude_perf |= is_exclusion;
	}
	return (is_exclusion ? exclude_perf : parse_filter)(&for_evlist, str, unset);
}

/* Changes perf record's option table, in which both options point to the events of -e. */
static void take_over_filters(struct snapshot_opts *opts)
{
	for (struct option *opt = record_options; opt->type != OPTION_END; opt++) {
		if (opt->callback != parse_filter && opt->callback != exclude_perf)
			continue;
		opts->recorded = *(struct evlist **)opt->value;
		opt->value = opts;
		opt->callback = parse_any_filter;
	}
}

int snapshot_opts__parse_event(const struct option *opt, const char *str, int unset)
{
	struct snapshot_opts *opts = opt->value;
	struct event_opt *event;

	if (unset) {
		snapshot_opts__exit(opts);
		return 0;
	}
	if (opts->triggers.nr_events == MAX_TRIGGERS)
		return too_many(opt);

	event = &opts->triggers.events[opts->triggers.nr_events++];
	*event = (struct event_opt){ .name = strdup(str), .evlist = evlist__new() };
	if (!event->name || !event->evlist)
		return -1;
	if (text__word(str, event->name, strlen(str) + 1) || !parse_tracepoints(event)) {
		bad_value(opt, str, "a tracepoint from 'perf list tracepoint'");
		pr_err("Add a uprobe or an SDT event with 'perf probe' first. A filter goes in a --filter that follows.\n");
		return -1;
	}
	take_over_filters(opts);
	opts->nr_recorded = nr_recorded(opts);
	return 0;
}

int snapshot_opts__parse_after(const struct option *opt, const char *str, int unset)
{
	struct snapshot_opts *opts = opt->value;

	if (value__parse_time(unset ? "0" : str, &opts->after))
		return bad_value(opt, str, TIMES);
	return 0;
}

int snapshot_opts__parse_min_interval(const struct option *opt, const char *str, int unset)
{
	struct snapshot_opts *opts = opt->value;

	opts->triggers.min_interval_set = !unset;
	if (!unset && value__parse_time(str, &opts->triggers.min_interval))
		return bad_value(opt, str, TIMES);
	return 0;
}

int snapshot_opts__parse_dump(const struct option *opt, const char *str, int unset)
{
	static const char *const names[] = { "manual", "idle" };
	struct snapshot_opts *opts = opt->value;
	int choice = unset ? 0 : text__choice(str, names, ARRAY_SIZE(names));

	opts->dump_when_idle = choice > 0;
	return choice < 0 ? bad_value(opt, str, "manual or idle") : 0;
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
	return bad_value(opt, str, "the name of a group that exists, or a number");
}
