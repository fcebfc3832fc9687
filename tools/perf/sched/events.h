/* SPDX-License-Identifier: GPL-2.0 */
/* The events and samples that tell who ran when, as the recorder and the reports know them. */
#ifndef __PERF_SCHED_EVENTS_H
#define __PERF_SCHED_EVENTS_H

#include "util/sample.h"

#define SWITCH_EVENT	"sched:sched_switch"
#define WAKEUP_EVENT	"sched:sched_waking"

/*
 * The address in each sample that --switch-in and --wakeups add to a file. The kernel gives
 * no tracepoint's sample that address, so it tells the two apart.
 */
#define SWITCH_IN_IP	0

struct evlist;
struct evsel;

/* A timer is an event that samples a running thread at even intervals. Clocks are best. */
enum timer_kind {
	TIMER__NONE,
	TIMER__CYCLES,
	TIMER__CLOCK,
};

/*
 * Whether --switch-in or --wakeups has added this sample of the event @attr. Such a sample is
 * about the thread that its payload names as next or as woken. Its own pid and tid are those
 * of the previous task or the waker, which need not be recorded.
 */
static inline bool perf_sample__is_switch_in(const struct perf_sample *sample,
					     const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_TRACEPOINT && (attr->sample_type & PERF_SAMPLE_IP) &&
	       sample->ip == SWITCH_IN_IP;
}

/* Whether the kernel has passed over hits of the tracepoint @attr, because of -F or -c. */
static inline bool perf_sample__is_thinned(const struct perf_sample *sample,
					   const struct perf_event_attr *attr)
{
	return attr->freq ? sample->period > 1 :
	       attr->sample_period > 1 && !(attr->sample_type & PERF_SAMPLE_PERIOD);
}

enum timer_kind evsel__timer_kind(struct evsel *evsel);
/* In nanoseconds, for a @timer that has a period. A fixed number of cycles is taken at 1 GHz. */
u64 evsel__usual_period(const struct evsel *timer);
/* Whether it is @timer; or on a hybrid CPU, counts the same on another kind of core. */
bool evsel__is_same_timer(struct evsel *evsel, struct evsel *timer);
/* The first timer, or NULL. */
struct evsel *evlist__first_timer(struct evlist *evlist);
/* Whether any event writes PERF_RECORD_SWITCH, as with --switch-events. */
bool evlist__has_switch_records(struct evlist *evlist);

#endif /* __PERF_SCHED_EVENTS_H */
