// SPDX-License-Identifier: GPL-2.0
#include <linux/time64.h>
#include <linux/zalloc.h>
#include <stdlib.h>
#include <string.h>
#include "sched/busy-cpus.h"
#include "sched/command-line.h"
#include "util/evlist.h"

/* 2.5 GHz, until the samples have shown a speed. */
#define USUAL_NS_PER_CYCLE	0.4
/* Bounds what one damaged sample can add. */
#define MAX_SPAN		(10.0 * NSEC_PER_SEC)

bool cpu_time__init(struct cpu_time *meter, struct evlist *evlist)
{
	enum timer_kind best = TIMER__NONE;
	struct evsel *evsel;

	memset(meter, 0, sizeof(*meter));
	evlist__for_each_entry(evlist, evsel) {
		/* A member of a group that its leader samples has no period. */
		if (evsel->core.attr.sample_period && evsel__timer_kind(evsel) > best) {
			best = evsel__timer_kind(evsel);
			meter->timer = evsel;
		}
	}
	meter->period = meter->timer ? evsel__usual_period(meter->timer) : 0;
	meter->counts_cycles = best == TIMER__CYCLES;
	meter->has_cgroups = meter->timer && evsel__env(meter->timer) &&
			     command_line__has_option(evsel__env(meter->timer), "cgroup");
	return meter->timer;
}

/* As cycles:k is of cycles:u. */
static bool is_complement(struct evsel *evsel, struct evsel *timer)
{
	const struct perf_event_attr *one = &evsel->core.attr, *other = &timer->core.attr;

	return ((one->exclude_user && other->exclude_kernel) ||
		(one->exclude_kernel && other->exclude_user)) &&
	       evsel__timer_kind(evsel) == evsel__timer_kind(timer);
}

/* perf record repeats an event for each cgroup of -G, and each copy sees other tasks. */
static bool is_copy(const struct evsel *evsel, const struct evsel *timer)
{
	const struct perf_event_attr *one = &evsel->core.attr, *other = &timer->core.attr;

	return one->type == other->type && one->config == other->config &&
	       one->freq == other->freq && one->sample_period == other->sample_period &&
	       one->exclude_user == other->exclude_user && one->precise_ip == other->precise_ip &&
	       one->exclude_kernel == other->exclude_kernel;
}

bool cpu_time__counts(const struct cpu_time *meter, struct evsel *evsel)
{
	struct evsel *timer = meter->timer;

	return timer && (evsel__is_same_timer(evsel, timer) || is_complement(evsel, timer) ||
			 (meter->has_cgroups && is_copy(evsel, timer)));
}

static double span_of_cycles(struct cpu_time *meter, const struct perf_sample *sample, bool is_idle)
{
	bool has_cpu = sample->evsel->core.attr.sample_type & PERF_SAMPLE_CPU;
	u32 key = (has_cpu ? sample->cpu : sample->tid) % NR_CYCLE_SPEEDS;
	double span = 0;

	if (sample->period && !is_complement(sample->evsel, meter->timer))
		span = cycle_speed__span(&meter->speeds[key], &meter->latest_speed, sample->time,
					 sample->period, is_idle);
	return span ?: (double)sample->period * (meter->latest_speed ?: USUAL_NS_PER_CYCLE);
}

u64 cpu_time__of(struct cpu_time *meter, const struct perf_sample *sample)
{
	const struct perf_event_attr *attr = &sample->evsel->core.attr;
	/* A task of another pid namespace has the id 0 too, but idle never runs in user space. */
	bool is_idle = !sample->tid && sample->cpumode != PERF_RECORD_MISC_USER;
	double span = (double)sample->period;

	if (!cpu_time__counts(meter, sample->evsel))
		return 0;
	if (attr->freq && !(attr->sample_type & PERF_SAMPLE_PERIOD))
		span = (double)meter->period;
	else if (meter->counts_cycles)
		span = span_of_cycles(meter, sample, is_idle);
	return is_idle ? 0 : (u64)min(span, MAX_SPAN);
}

bool busy_cpus__init(struct busy_cpus *series, u64 start, u64 step, size_t max_slots)
{
	*series = (struct busy_cpus){
		.start = start, .step = step ?: 1, .max_slots = max_slots,
		.slots = calloc(max_slots, sizeof(*series->slots)),
	};
	return series->slots;
}

void busy_cpus__exit(struct busy_cpus *series)
{
	zfree(&series->slots);
}

static void double_step(struct busy_cpus *series)
{
	for (size_t i = 1; i < series->nr; i++) {
		series->slots[i / 2] += series->slots[i];
		series->slots[i] = 0;
	}
	series->nr = (series->nr + 1) / 2;
	series->step *= 2;
}

void busy_cpus__add(struct busy_cpus *series, u64 time, u64 span)
{
	u64 end = min_t(u64, (time - series->start), INT64_MAX);
	size_t slot;

	if (time <= series->start)
		return;
	while ((end - 1) / series->step >= series->max_slots)
		double_step(series);
	slot = (end - 1) / series->step;
	series->nr = max(series->nr, slot + 1);
	for (span = min(span, end); span; slot--) {
		u64 part = min(span, end - slot * series->step);

		series->slots[slot] += part;
		span -= part;
		end -= part;
	}
}
