// SPDX-License-Identifier: GPL-2.0
#include <api/fs/fs.h>
#include <errno.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <stdlib.h>
#include "common/clock.h"
#include "common/compat.h"
#include "stat/leader/aligner.h"
#include "stat/leader/event.h"
#include "stat/leader/options.h"
#include "util/affinity.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/evsel_config.h"
#include "util/parse-events.h"
#include "util/thread_map.h"

#define CALIBRATION	((u64)10 * NSEC_PER_MSEC)
#define SOON		((u64)50 * NSEC_PER_MSEC)
#define HOW_TO_LEAD	"Name another with --leader-sampling=EVENT, or none for cpu-clock.\n"

/* A leader that cannot keep to the rows' times ticks more often, so that one tick is near. */
static u64 fine_step(u64 interval)
{
	u64 step = max(interval / 16, (u64)NSEC_PER_MSEC);

	return min(interval, step);
}

static void set_period(struct leader_event *event, u64 period)
{
	struct perf_event_attr *attr = &event->attr;

	attr->size = sizeof(*attr);
	attr->sample_period = period;
	attr->sample_type = TICK_SAMPLE_TYPE;
	attr->read_format = TICK_READ_FORMAT;
	attr->disabled = 1;
	attr->use_clockid = 1;
	attr->clockid = CLOCK_MONOTONIC;
}

/*
 * Counts the event while this thread spins. Unless *@period is set, sets it to the count in
 * one step. Returns 0 or a negative errno.
 */
static int calibrate(struct evsel *evsel, const struct leader_event *event, u64 *period)
{
	struct perf_thread_map *self = thread_map__new_by_tid(0);
	struct perf_counts_values count = {};
	struct affinity affinity;
	int err;

	if (!self || affinity__setup(&affinity)) {
		perf_thread_map__put(self);
		return -ENOMEM;
	}
	if (event->cpus)
		affinity__set(&affinity, perf_cpu_map__cpu(event->cpus, 0).cpu);
	evsel->core.attr.sample_period = 0;
	evsel->core.attr.read_format = TICK_READ_FORMAT & ~PERF_FORMAT_GROUP;
	err = evsel__open_per_thread(evsel, self);
	if (!err) {
		u64 end = clock__ns(CLOCK_MONOTONIC) + CALIBRATION;

		while (clock__ns(CLOCK_MONOTONIC) < end)
			;
		err = perf_evsel__read(&evsel->core, 0, 0, &count);
	}
	evsel__close(evsel);
	affinity__cleanup(&affinity);
	perf_thread_map__put(self);

	if (!err && !*period && count.run)
		*period = (u64)((double)count.val / (double)count.run * (double)event->step);
	return err;
}

static int make_primary(struct leader_event *event, struct evsel *evsel, u64 interval)
{
	const struct evsel_config_term *term = evsel__get_config_term(evsel, PERIOD);
	const struct perf_event_attr *attr = &evsel->core.attr;
	u64 period = term ? term->val.period : 0;
	int err = 0;

	event->name = evsel__name(evsel);
	event->needs_counter = evsel->core.is_pmu_core || attr->type == PERF_TYPE_HARDWARE;
	event->cpus = evsel->core.is_pmu_core ? evsel->core.pmu_cpus : NULL;
	event->step = fine_step(interval);
	if (evsel__is_clock(evsel) && !period) {
		event->step = interval;
		event->is_periodic = !attr->exclude_idle && !attr->exclude_user &&
				    !attr->exclude_kernel;
		period = interval;
	} else if (evsel__is_non_perf_event_open_pmu(evsel)) {
		err = -EOPNOTSUPP;
	} else {
		err = calibrate(evsel, event, &period);
	}

	if (err) {
		fprintf(stderr, "perf: the leader event %s %s. " HOW_TO_LEAD, event->name,
			err == -EACCES || err == -EPERM ? "needs root or CAP_PERFMON" :
							  "is not supported here");
		return err;
	}
	if (!period && event->needs_counter) {
		fprintf(stderr, "perf: the leader event %s is too rare to keep time. %s\n",
			event->name, "Give it a period, as in EVENT/period=1000/.");
		return -EINVAL;
	}
	event->attr = *attr;
	set_period(event, period ?: 1);
	return 0;
}

static int parse(struct leader_events *events, const char *text)
{
	char *copy = strdup(text), *name = copy ? strim(copy) : NULL;
	struct evsel *evsel;
	int err;

	events->evlist = evlist__new();
	err = name && events->evlist ? parse_event(events->evlist, name) : -ENOMEM;
	free(copy);
	if (err || evlist__empty(events->evlist)) {
		fprintf(stderr, "perf: there is no leader event '%s'. " HOW_TO_LEAD, text);
		return -EINVAL;
	}
	evlist__for_each_entry(events->evlist, evsel) {
		struct evsel *first = evlist__first(events->evlist);

		if (evsel != first && (!evsel->core.is_pmu_core || !first->core.is_pmu_core ||
				       evsel->pmu == first->pmu)) {
			fprintf(stderr, "--leader-sampling takes one event, not '%s'\n", text);
			return -EINVAL;
		}
	}
	return 0;
}

static int check_rate(struct leader_events *events, u64 interval)
{
	struct timespec jiffy;
	int max_rate;

	if (sysctl__read_int("kernel/perf_event_max_sample_rate", &max_rate) ||
	    clock_getres(CLOCK_MONOTONIC_COARSE, &jiffy)) {
		fprintf(stderr, "perf: cannot read kernel.perf_event_max_sample_rate: %m\n");
		return -ENOENT;
	}
	if ((u64)max_rate <= NSEC_PER_SEC / interval) {
		fprintf(stderr,
			"perf: %.0f ticks a second need a kernel.perf_event_max_sample_rate above that, and it is %d. Raise it, or -I.\n",
			(double)NSEC_PER_SEC / (double)interval, max_rate);
		return -EINVAL;
	}
	events->max_ticks = DIV_ROUND_UP((u64)max_rate * timespec__ns(&jiffy), NSEC_PER_SEC);
	return 0;
}

int leader_events__init(struct leader_events *events, const char *name, u64 interval)
{
	struct evsel *evsel;

	*events = (struct leader_events){
		.secondary = {
			.attr = { .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_CLOCK },
			.name = LEADER_DEFAULT_EVENT, .step = fine_step(interval),
			.is_periodic = true,
		},
	};
	set_period(&events->secondary, events->secondary.step);
	if (check_rate(events, interval) || parse(events, name))
		return -EINVAL;

	events->primaries = calloc(evlist__nr_entries(events->evlist), sizeof(*events->primaries));
	if (!events->primaries)
		return -ENOMEM;
	evlist__for_each_entry(events->evlist, evsel) {
		struct leader_event *event = &events->primaries[events->nr_primaries++];

		if (make_primary(event, evsel, interval))
			return -EINVAL;
		event->throttles_soon = event->is_periodic && interval <= SOON / events->max_ticks;
	}
	return 0;
}

void leader_events__exit(struct leader_events *events)
{
	free(events->primaries);
	evlist__put(events->evlist);
}

const struct leader_event *leader_events__primary(const struct leader_events *events,
						  struct perf_cpu cpu)
{
	for (int i = 0; i < events->nr_primaries; i++) {
		const struct leader_event *event = &events->primaries[i];

		if (!event->cpus || perf_cpu_map__has(event->cpus, cpu))
			return event;
	}
	fprintf(stderr, "perf: CPU %d has no leader event %s. " HOW_TO_LEAD, cpu.cpu,
		events->primaries->name);
	return NULL;
}
