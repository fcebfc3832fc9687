/* SPDX-License-Identifier: GPL-2.0 */
/* Chooses the events of a recording that are exported, and tells the user about the others. */
#ifndef __PERF_EXPORT_SAMPLES_EVENTS_H
#define __PERF_EXPORT_SAMPLES_EVENTS_H

#include "sched/busy-cpus.h"

struct event_state {
	bool	is_known, is_chosen;
	/* Its samples in the file, and those of them that are exported. */
	u64	nr_samples, nr_taken;
};

struct chosen_events {
	struct evlist		*evlist;
	struct cpu_time		meter;
	/* The event whose counts are the weights; or NULL, for the time that timers measure. */
	const char		*name;
	/* By each evsel's idx. */
	struct event_state	*states;
	size_t			capacity;
};

/*
 * @events is all zeroes but for its name, which may be set. A file that has no timer gives the
 * counts of its first event, unless it @needs_time. Returns 0; or non-zero, after a message.
 */
int chosen_events__init(struct chosen_events *events, struct evlist *evlist, bool needs_time);
void chosen_events__exit(struct chosen_events *events);
/* NULL if memory is short. */
struct event_state *chosen_events__state(struct chosen_events *events, struct evsel *evsel);
/* Call at the end. Says which samples were left out. Returns non-zero if all were. */
int chosen_events__conclude(struct chosen_events *events);

#endif /* __PERF_EXPORT_SAMPLES_EVENTS_H */
