/* SPDX-License-Identifier: GPL-2.0 */
/* The events that lead the groups, and how often they tick. */
#ifndef __PERF_STAT_LEADER_EVENT_H
#define __PERF_STAT_LEADER_EVENT_H

#include <linux/perf_event.h>
#include <perf/cpumap.h>
#include <stdbool.h>

struct evlist;

struct leader_event {
	struct perf_event_attr	attr;
	const char		*name;
	/* The time between ticks, on a busy CPU. */
	u64			step;
	/* A timer that ticks whatever its CPU does, and so can keep to the grid. */
	bool			is_periodic;
	bool			needs_counter;
	/* The CPUs that have it; NULL for all. */
	struct perf_cpu_map	*cpus;
};

struct leader_events {
	struct evlist		*evlist;
	/* The user's event, once for each kind of core. */
	struct leader_event	*primaries;
	int			nr_primaries;
	/* For groups that take turns on the PMU. */
	struct leader_event	secondary;
	/* The kernel throttles a leader after so many ticks with none of its own. */
	u64			max_ticks;
};

/* Prints what is wrong. */
int leader_events__init(struct leader_events *events, const char *event, u64 interval);
void leader_events__exit(struct leader_events *events);
const struct leader_event *leader_events__primary(const struct leader_events *events,
						  struct perf_cpu cpu);

#endif /* __PERF_STAT_LEADER_EVENT_H */
