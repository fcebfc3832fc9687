// SPDX-License-Identifier: GPL-2.0
#include <linux/time64.h>
#include <string.h>
#include "sched/events.h"
#include "util/evlist.h"

#define MAX_PERIOD (10ULL * NSEC_PER_SEC)

/* @name ends at its modifiers or terms, if it has any. */
static bool is_name_of_cycles(const char *name)
{
	static const char * const names[] = {
		"cycles", "cpu-cycles", "cpu_cycles", "ref-cycles", "cpu_clk_unhalted.thread",
		"cpu_clk_unhalted.thread_p", "cpu_clk_unhalted.core", "cpu_clk_unhalted.ref_tsc",
		"ls_not_halted_cyc",
	};
	size_t len = strcspn(name, ":/,");

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (len == strlen(names[i]) && !strncasecmp(name, names[i], len))
			return true;
	}
	return false;
}

enum timer_kind evsel__timer_kind(struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	u64 event = attr->config & PERF_HW_EVENT_MASK;
	const char *name = evsel->name ?: "", *slash = strchr(name, '/');

	if (attr->type == PERF_TYPE_SOFTWARE || attr->type == PERF_TYPE_TRACEPOINT)
		return evsel__is_clock(evsel) ? TIMER__CLOCK : TIMER__NONE;
	if (attr->type == PERF_TYPE_HARDWARE)
		return event == PERF_COUNT_HW_CPU_CYCLES || event == PERF_COUNT_HW_REF_CPU_CYCLES ?
		       TIMER__CYCLES : TIMER__NONE;
	/* A PMU's own event can be known only by its name, which is EVENT or PMU/EVENT/. */
	return is_name_of_cycles(name) || (slash && is_name_of_cycles(slash + 1)) ?
	       TIMER__CYCLES : TIMER__NONE;
}

u64 evsel__usual_period(const struct evsel *timer)
{
	const struct perf_event_attr *attr = &timer->core.attr;
	u64 period = attr->freq ? NSEC_PER_SEC / attr->sample_freq : attr->sample_period;

	/* The kernel's clocks tick no faster. */
	return min_t(u64, max_t(u64, period, 10ULL * NSEC_PER_USEC), MAX_PERIOD);
}

bool evsel__is_same_timer(struct evsel *evsel, struct evsel *timer)
{
	const struct perf_event_attr *attr = &evsel->core.attr, *first = &timer->core.attr;

	return evsel == timer ||
	       (evsel__timer_kind(timer) == TIMER__CYCLES &&
		evsel__timer_kind(evsel) == TIMER__CYCLES &&
		(attr->type != first->type ||
		 (attr->config ^ first->config) >> PERF_PMU_TYPE_SHIFT));
}

struct evsel *evlist__first_timer(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel__timer_kind(evsel))
			return evsel;
	}
	return NULL;
}

bool evlist__has_switch_records(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel->core.attr.context_switch)
			return true;
	}
	return false;
}
