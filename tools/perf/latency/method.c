// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/time64.h>
#include <string.h>
#include <subcmd/parse-options.h>
#include "latency/method.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/record.h"
#include "util/session.h"
#include "util/tool.h"

/* Where no event keeps time, this is how long a thread gets to show itself after a reset. */
#define DEFAULT_PERIOD	((u64)NSEC_PER_MSEC)
#define MAX_PERIOD	(10ULL * NSEC_PER_SEC)

#define NOT_WHOLE_CPUS "it has no context switches, and is not of whole CPUs. Record with --latency, or with -a."
#define NO_TIMER "the spacing of its samples says nothing about time. Record with -e cycles or -e cpu-clock, or with --latency=switches."

/* Those of a PMU's own list, by the word that their names have. */
static bool is_named_cycles(const char *name)
{
	static const char * const names[] = {
		"cycles", "cpu-cycles", "cpu_cycles", "ref-cycles", "cpu_clk_unhalted.thread",
		"cpu_clk_unhalted.thread_p", "cpu_clk_unhalted.core", "cpu_clk_unhalted.ref_tsc",
		"ls_not_halted_cyc",
	};
	const char *slash = strchr(name, '/');

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		for (const char *at = name; at; at = slash && at == name ? slash + 1 : NULL) {
			size_t len = strcspn(at, ":/,");

			if (len == strlen(names[i]) && !strncasecmp(at, names[i], len))
				return true;
		}
	}
	return false;
}

enum timer_kind evsel__timer_kind(struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	u64 event = attr->config & PERF_HW_EVENT_MASK;

	if (attr->type == PERF_TYPE_SOFTWARE)
		return evsel__is_clock(evsel) ? TIMER__CLOCK : TIMER__NONE;
	if (attr->type == PERF_TYPE_HARDWARE)
		return event == PERF_COUNT_HW_CPU_CYCLES || event == PERF_COUNT_HW_REF_CPU_CYCLES ?
		       TIMER__CYCLES : TIMER__NONE;
	return attr->type != PERF_TYPE_TRACEPOINT && evsel->name && is_named_cycles(evsel->name) ?
	       TIMER__CYCLES : TIMER__NONE;
}

bool perf_session__has_switches(struct perf_session *session)
{
	struct evsel *evsel;

	evlist__for_each_entry(session->evlist, evsel) {
		if (evsel->core.attr.context_switch)
			return true;
	}
	return false;
}

static bool needs_value(const struct option *option)
{
	return option->type != OPTION_BOOLEAN && option->type != OPTION_INCR &&
	       !(option->flags & (PARSE_OPT_NOARG | PARSE_OPT_OPTARG));
}

static const struct option *find_short_option(char letter)
{
	for (const struct option *option = record_options; option->type != OPTION_END; option++) {
		if (option->short_name == letter)
			return option;
	}
	return NULL;
}

/* @name may be abbreviated. */
static const struct option *find_long_option(const char *name, size_t len)
{
	const struct option *found = NULL;

	for (const struct option *option = record_options; option->type != OPTION_END; option++) {
		if (option->long_name && !strncmp(option->long_name, name, len) &&
		    (!found || !option->long_name[len]))
			found = option;
	}
	return found;
}

/* The last of perf record's options in @word, or NULL if unknown. @rest is what follows it. */
static const struct option *last_option(const char *word, const char **rest)
{
	const struct option *option = NULL;

	if (word[1] == '-') {
		*rest = strchrnul(word, '=');
		return find_long_option(word + 2, *rest - word - 2);
	}
	for (*rest = word + 1; **rest;) {
		option = find_short_option(*(*rest)++);
		if (!option || needs_value(option) || option->flags & PARSE_OPT_OPTARG)
			break;
	}
	return option;
}

/* Whether the option @name is among perf record's own, which end at the workload. */
static bool has_option(const struct perf_env *env, const char *name)
{
	const struct option *wanted = find_long_option(name, strlen(name));
	const char **words = env->cmdline_argv;
	int at = 0;

	if (!words)
		return false;
	while (at < env->nr_cmdline && strcmp(words[at], "record"))
		at++;
	for (at++; at < env->nr_cmdline && *words[at] == '-' && strcmp(words[at], "--"); at++) {
		const char *rest;
		const struct option *option = last_option(words[at], &rest);

		if (option && option == wanted)
			return true;
		/* An option of another version of perf may have a value too. */
		if (!*rest && at + 1 < env->nr_cmdline &&
		    (option ? needs_value(option) : *words[at + 1] != '-'))
			at++;
	}
	return false;
}

/* The CPU and thread that @evsel was first opened on, or NULL if the file has not said. */
static const struct perf_sample_id *first_id(struct perf_session *session, struct evsel *evsel)
{
	struct evlist *evlist = session->evlist;

	if (!evsel->core.ids || !evlist->stats.nr_events[PERF_RECORD_ID_INDEX])
		return NULL;
	return evlist__id2sid(evlist, evsel->core.id[0]);
}

/* A CPU field does not prove it, as --sample-cpu and tracepoints add one too. */
static bool is_system_wide(struct perf_session *session, struct evsel *sampled)
{
	const struct perf_sample_id *sid = first_id(session, sampled);
	const struct perf_env *env = &session->header.env;
	struct evsel *evsel;

	if (!(sampled->core.attr.sample_type & PERF_SAMPLE_CPU))
		return false;
	if (sid)
		return sid->tid == -1;

	evlist__for_each_entry(session->evlist, evsel) {
		if (evsel->core.attr.enable_on_exec)
			return false;
	}
	return !has_option(env, "pid") && !has_option(env, "tid") && !has_option(env, "uid");
}

/* Returns the timer, or else the first event with samples. */
static struct evsel *survey(struct latency_method *method, struct evlist *evlist)
{
	struct evsel *evsel, *best = NULL;
	unsigned int cycles_modes = 0;

	method->has_cpus = true;
	evlist__for_each_entry(evlist, evsel) {
		const struct perf_event_attr *attr = &evsel->core.attr;
		/* A member of a group that its leader samples has no period. */
		enum timer_kind kind = attr->sample_period ? evsel__timer_kind(evsel) : TIMER__NONE;

		method->has_cpus &= !!(attr->sample_type & PERF_SAMPLE_CPU);
		/* Kept out of the kernel, it never fires. */
		if (attr->type == PERF_TYPE_TRACEPOINT && !attr->exclude_kernel &&
		    evsel__name_is(evsel, IDLE_SWITCH_NAME))
			method->idle_switch = evsel;
		if (kind == TIMER__CYCLES)
			cycles_modes |= 1U << (2 * attr->exclude_user + attr->exclude_kernel);
		if (kind > method->timer || (!best && !evsel__is_dummy_event(evsel)))
			best = evsel;
		method->timer = max(method->timer, kind);
	}
	method->counts_cycles = method->timer == TIMER__CYCLES && hweight32(cycles_modes) == 1;
	return best ?: evlist__first(evlist);
}

/* For a fixed number of cycles, it takes 1 GHz. */
static u64 usual_period(const struct perf_event_attr *attr)
{
	u64 period = attr->freq ? NSEC_PER_SEC / attr->sample_freq : attr->sample_period;

	/* The kernel's clocks tick no faster. */
	return min_t(u64, max_t(u64, period, 10ULL * NSEC_PER_USEC), MAX_PERIOD);
}

static bool has_cpu_wide_switches(struct perf_session *session)
{
	return session->evlist->stats.nr_events[PERF_RECORD_SWITCH_CPU_WIDE];
}

static bool has_every_switch(struct evsel *evsel __maybe_unused)
{
#ifdef HAVE_LIBTRACEEVENT
	const struct perf_event_attr *attr = &evsel->core.attr;

	return evsel->tp_format && evsel__name_is(evsel, "sched:sched_switch") && !attr->freq &&
	       attr->sample_period == 1 && (attr->sample_type & PERF_SAMPLE_RAW) &&
	       !attr->exclude_kernel;
#else
	return false;
#endif
}

/*
 * A task's own sched_switch has only its switch-outs, and a file does not keep filters. So
 * the command line has to say that it is complete. For whole CPUs, the user's word will do.
 */
static struct evsel *find_sched_switch(const struct latency_method *method,
				       struct perf_session *session)
{
	const struct perf_env *env = &session->header.env;
	bool is_complete = has_option(env, "switch-in") || has_option(env, "wakeups");
	struct evsel *evsel;

	if (method->is_system_wide)
		is_complete = (is_complete || method->source == SOURCE__SWITCHES) &&
			      !has_option(env, "filter") && !has_option(env, "exclude-perf");
	evlist__for_each_entry(session->evlist, evsel) {
		if (is_complete && has_every_switch(evsel))
			return evsel;
	}
	return NULL;
}

/* A switch is known by its CPU, which the samples of --switch-in's other events lack. */
static void choose_sched_switch(struct latency_method *method, struct perf_session *session)
{
	struct evsel *evsel = find_sched_switch(method, session);
	const struct perf_sample_id *sid = evsel ? first_id(session, evsel) : NULL;

	method->cpus_by_id = !method->has_cpus && sid && sid->cpu.cpu >= 0;
	method->has_cpus |= method->cpus_by_id;
	method->sched_switch = method->has_cpus ? evsel : NULL;
}

static const char *choose_source(struct latency_method *method, struct perf_session *session)
{
	bool has_switches = perf_session__has_switches(session);

	if (!has_switches) {
		choose_sched_switch(method, session);
		has_switches = method->sched_switch;
	}
	if (method->source == SOURCE__SWITCHES && !has_switches)
		return "it has no context switches. Record with --latency=switches.";
	if (!has_switches && !method->is_system_wide)
		return NOT_WHOLE_CPUS;
	if (!method->source)
		method->source = has_switches ? SOURCE__SWITCHES :
			       method->idle_switch ? SOURCE__IDLE : SOURCE__SAMPLES;
	if (method->source != SOURCE__SWITCHES && !method->timer)
		return NO_TIMER;
	return NULL;
}

const char *latency_method__choose(struct latency_method *method, struct perf_session *session,
			       const struct latency_opts *opts)
{
	const u64 needed = PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
	struct evsel *sampled;

	*method = (struct latency_method){ .source = opts->source, .scope = opts->scope };
	if (evlist__empty(session->evlist))
		return "it has no events.";
	sampled = survey(method, session->evlist);
	if (!session->tool->ordered_events || !sampled->core.attr.sample_id_all ||
	    (sampled->core.attr.sample_type & needed) != needed)
		return "it has no timestamps. Record with --latency, and without --no-timestamp.";
	if (method->scope == SCOPE__CGROUP && !(sampled->core.attr.sample_type & PERF_SAMPLE_CGROUP))
		return "its samples name no cgroup. Record with --all-cgroups.";

	method->period = method->timer ? usual_period(&sampled->core.attr) : DEFAULT_PERIOD;
	method->is_system_wide = is_system_wide(session, sampled);
	/* A trace of one workload, as by Intel PT, may have everybody's switches. */
	if (!method->scope)
		method->scope = method->is_system_wide || has_cpu_wide_switches(session) ?
			      SCOPE__PROCESS : SCOPE__ALL;
	return choose_source(method, session);
}
