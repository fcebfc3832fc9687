// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/time64.h>
#include "common/compat.h"
#include "latency/method.h"
#include "sched/command-line.h"
#include "util/evlist.h"
#include "util/session.h"
#include "util/tool.h"

/* For a file with no timer. It sets how soon after a reset a thread must have a record. */
#define DEFAULT_PERIOD	((u64)NSEC_PER_MSEC)

#define NOT_WHOLE_CPUS "it has no context switches, and is not of whole CPUs. Record with --latency, or with -a."
#define NO_TIMER "the spacing of its samples says nothing about time. Record with -e cycles or -e cpu-clock, or with --latency=switches."

/* The CPU and thread that @evsel was first opened on, or NULL if the file has not said. */
static const struct perf_sample_id *first_id(struct perf_session *session, struct evsel *evsel)
{
	struct evlist *evlist = session->evlist;

	if (!evsel->core.ids || !evlist__stats(evlist)->nr_events[PERF_RECORD_ID_INDEX])
		return NULL;
	return evlist__id2sid(evlist, evsel->core.id[0]);
}

/* A CPU field is no proof of whole CPUs, since --sample-cpu and tracepoints add one too. */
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
	return !command_line__has_option(env, "pid") && !command_line__has_option(env, "tid") &&
	       !command_line__has_option(env, "uid");
}

/* Notes what the events have to offer. Returns the best timer, or the first event with samples. */
static struct evsel *scan_events(struct latency_method *method, struct evlist *evlist)
{
	struct evsel *evsel, *best = NULL;
	unsigned int cycles_modes = 0;

	method->has_cpus = true;
	evlist__for_each_entry(evlist, evsel) {
		const struct perf_event_attr *attr = &evsel->core.attr;
		/* A member of a group that its leader samples has no period. */
		enum timer_kind kind = attr->sample_period ? evsel__timer_kind(evsel) : TIMER__NONE;

		method->has_cpus &= !!(attr->sample_type & PERF_SAMPLE_CPU);
		/* A tracepoint that excludes the kernel never fires. */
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

static bool has_every_switch(struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;

	return evsel__tp_format(evsel) && evsel__name_is(evsel, SWITCH_EVENT) && !attr->freq &&
	       attr->sample_period == 1 && (attr->sample_type & PERF_SAMPLE_RAW) &&
	       !attr->exclude_kernel;
}

/*
 * The sched_switch event, if it has every switch in both directions. A task's own has only its
 * switch-outs, and a file does not keep filters, so the command line has to show that nothing is
 * missing. For whole CPUs, --latency-from=switches is enough.
 */
static struct evsel *find_sched_switch(const struct latency_method *method,
				       struct perf_session *session)
{
	const struct perf_env *env = &session->header.env;
	bool is_complete = command_line__has_option(env, "switch-in") ||
			   command_line__has_option(env, "wakeups");
	struct evsel *evsel;

	if (method->is_system_wide)
		is_complete = (is_complete || method->source == SOURCE__SWITCHES) &&
			      !command_line__has_option(env, "filter") &&
			      !command_line__has_option(env, "exclude-perf");
	evlist__for_each_entry(session->evlist, evsel) {
		if (is_complete && has_every_switch(evsel))
			return evsel;
	}
	return NULL;
}

/*
 * Returns whether sched_switch's samples can serve as the switches. That needs every record's
 * CPU, which the other events of a recording with --switch-in tell only by their ids.
 */
static bool choose_sched_switch(struct latency_method *method, struct perf_session *session)
{
	struct evsel *evsel = find_sched_switch(method, session);
	const struct perf_sample_id *sid = evsel ? first_id(session, evsel) : NULL;

	method->cpus_by_id = !method->has_cpus && sid && sid->cpu.cpu >= 0;
	method->has_cpus |= method->cpus_by_id;
	method->sched_switch = method->has_cpus ? evsel : NULL;
	return method->sched_switch;
}

static const char *choose_source(struct latency_method *method, struct perf_session *session)
{
	bool has_switches = evlist__has_switch_records(session->evlist) ||
			    choose_sched_switch(method, session);

	if (method->source == SOURCE__SWITCHES && !has_switches)
		return "it has no context switches. Record with --latency=switches.";
	if (!has_switches && !method->is_system_wide)
		return NOT_WHOLE_CPUS;
	if (!method->source)
		method->source = has_switches ? SOURCE__SWITCHES :
			       method->idle_switch ? SOURCE__IDLE : SOURCE__SAMPLES;
	return method->source != SOURCE__SWITCHES && !method->timer ? NO_TIMER : NULL;
}

const char *latency_method__choose(struct latency_method *method, struct perf_session *session,
				   const struct latency_opts *opts)
{
	const u32 *nr_records = evlist__stats(session->evlist)->nr_events;
	const u64 needed = PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
	struct evsel *sampled;

	*method = (struct latency_method){ .source = opts->source, .scope = opts->scope };
	if (evlist__empty(session->evlist))
		return "it has no events.";
	sampled = scan_events(method, session->evlist);
	if (!session->tool->ordered_events || !sampled->core.attr.sample_id_all ||
	    (sampled->core.attr.sample_type & needed) != needed)
		return "it has no timestamps. Record with --latency, and without --no-timestamp.";
	if (method->scope == SCOPE__CGROUP &&
	    !(sampled->core.attr.sample_type & PERF_SAMPLE_CGROUP))
		return "its samples name no cgroup. Record with --all-cgroups.";

	method->period = method->timer ? evsel__usual_period(sampled) : DEFAULT_PERIOD;
	method->is_system_wide = is_system_wide(session, sampled);
	/* A trace of one workload, as by Intel PT, may have all processes' switches. */
	if (!method->scope)
		method->scope = method->is_system_wide || nr_records[PERF_RECORD_SWITCH_CPU_WIDE] ?
				SCOPE__PROCESS : SCOPE__ALL;
	return choose_source(method, session);
}
