// SPDX-License-Identifier: GPL-2.0
#include <grp.h>
#include <stdlib.h>
#include <string.h>
#include "common/compat.h"
#include "common/text.h"
#include "common/units.h"
#include "snapshot/history/queue.h"
#include "snapshot/options.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/parse-events.h"
#include "util/record.h"

#define DEFAULT_LENGTH		"8"
#define MIN_SPAN		NSEC_PER_MSEC
#define MIN_MEMORY		(1 << 20)
#define MIN_DISK		(1 << 10)
#define SPANS			"1ms to 1440m, with the unit us, ms, s or m"
#define TIMES			"0 to 1440m, with the unit us, ms, s or m"

static int bad_value(const struct option *opt, const char *str, const char *expected)
{
	pr_err("--%s takes %s, not '%s'\n", opt->long_name, expected, str);
	return -1;
}

static bool parse_length(struct snapshot_opts *opts, const char *str)
{
	char *end;
	long length = str ? strtol(str, &end, 10) : 0;

	opts->length = length;
	return !str || (!end[strspn(end, BLANKS)] && length >= 1 && length <= QUEUE_MAX_LENGTH);
}

static bool parse_span(const char *str, u64 *ns)
{
	*ns = 0;
	return !str || (!value__parse_time(str, ns) && *ns >= MIN_SPAN);
}

static bool parse_window(struct snapshot_opts *opts, const char *str)
{
	return parse_span(str, &opts->window);
}

static bool parse_exec(struct snapshot_opts *opts, const char *str)
{
	opts->exec = str;
	return !str || str[strspn(str, BLANKS ";")];
}

static bool parse_store(struct snapshot_opts *opts, const char *str)
{
	opts->store = str;
	return !str || *str;
}

static bool parse_exec_timeout(struct snapshot_opts *opts, const char *str)
{
	return parse_span(str, &opts->exec_timeout);
}

static bool parse_size(const char *str, u64 least, u64 *bytes)
{
	*bytes = 0;
	return !str || (!units__parse_size(str, bytes) && *bytes >= least);
}

static bool parse_memory(struct snapshot_opts *opts, const char *str)
{
	return parse_size(str, MIN_MEMORY, &opts->memory);
}

static bool parse_disk(struct snapshot_opts *opts, const char *str)
{
	return parse_size(str, MIN_DISK, &opts->disk);
}

static bool parse_full(struct snapshot_opts *opts, const char *str)
{
	opts->when_full_set = str;
	opts->when_full = str ? text__choice(str, queue_full_names, QUEUE_FULL__MAX) :
				QUEUE_FULL__DUMP;
	return opts->when_full >= 0;
}

static bool parse_after(struct snapshot_opts *opts, const char *str)
{
	return !value__parse_time(str ?: "0", &opts->after);
}

static bool parse_min_interval(struct snapshot_opts *opts, const char *str)
{
	opts->triggers.min_interval_set = str;
	return !str || !value__parse_time(str, &opts->triggers.min_interval);
}

static bool parse_dump(struct snapshot_opts *opts, const char *str)
{
	static const char *const names[] = { "manual", "idle" };
	int choice = text__choice(str ?: "manual", names, ARRAY_SIZE(names));

	opts->dump_when_idle = choice > 0;
	return choice >= 0;
}

static bool parse_group(struct snapshot_opts *opts, const char *str)
{
	const struct group *group;
	unsigned long long gid;
	char name[256];

	opts->group_set = str;
	if (!str || text__word(str, name, sizeof(name)))
		return !str;
	group = getgrnam(name);
	gid = group ? group->gr_gid : strtoull(name, NULL, 10);
	opts->group = (gid_t)gid;
	return (group || !name[strspn(name, "0123456789")]) && gid < (gid_t)-1;
}

/* The options that have one value. parse() gets NULL for --no-NAME, and says if @str is valid. */
static const struct value_option {
	const char	*name;
	bool		(*parse)(struct snapshot_opts *opts, const char *str);
	const char	*expected;
} value_options[] = {
	{ "snapshot-queue",	   parse_length, "a number from 1 to 1024" },
	{ "snapshot-window",	   parse_window, SPANS },
	{ "snapshot-memory",	   parse_memory, "1M or more, with the unit K, M or G" },
	{ "snapshot-full",	   parse_full, "dump, drop-oldest or refuse" },
	{ "snapshot-after",	   parse_after, TIMES },
	{ "snapshot-min-interval", parse_min_interval, TIMES },
	{ "snapshot-dump",	   parse_dump, "manual or idle" },
	{ "snapshot-store",	   parse_store, "a folder, or none" },
	{ "snapshot-disk",	   parse_disk, "1K or more, with the unit K, M or G" },
	{ "snapshot-exec",	   parse_exec, "a shell command" },
	{ "snapshot-exec-timeout", parse_exec_timeout, SPANS },
	{ "snapshot-group",	   parse_group, "the name of a group that exists, or a number" },
};

int snapshot_opts__parse(const struct option *opt, const char *str, int unset)
{
	const struct value_option *option = value_options;

	while (strcmp(option->name, opt->long_name) != 0)
		option++;
	/* Only --snapshot-queue may come without a value. */
	str = unset ? NULL : str ?: DEFAULT_LENGTH;
	return option->parse(opt->value, str) ? 0 : bad_value(opt, str, option->expected);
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
				 "cpu, memory or io and a percentage from 0.01 to 100, as in cpu:40 or cpu:40@system.slice/nginx.service");
	opts->nr_pressures++;
	return 0;
}

void snapshot_opts__exit(struct snapshot_opts *opts)
{
	while (opts->triggers.nr_events) {
		struct event_opt *event = &opts->triggers.events[--opts->triggers.nr_events];

		evlist__put(event->evlist);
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
	return opts->recorded ? evlist__nr_entries(opts->recorded) : 0;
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
