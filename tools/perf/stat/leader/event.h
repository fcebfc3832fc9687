/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Chooses the events that lead the groups, and their periods. Each CPU has a primary group,
 * which is always on the PMU. Events that do not fit into it go into secondary groups, which
 * are multiplexed.
 */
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
	/* A timer that ticks whatever its CPU does, and so can keep to the rows' times. */
	bool			is_periodic;
	bool			needs_counter;
	/* On an idle CPU, the kernel throttles it so often that each restart must be prompt. */
	bool			throttles_soon;
	/* The CPUs that have it; NULL for all. */
	struct perf_cpu_map	*cpus;
};

struct leader_events {
	struct evlist		*evlist;
	/* The leader of primary groups: the user's event, once for each kind of core. */
	struct leader_event	*primaries;
	int			nr_primaries;
	/* The leader of secondary groups. */
	struct leader_event	secondary;
	/* The kernel throttles a leader after this many ticks within one scheduler tick. */
	u64			max_ticks;
};

/* @event is the user's text. Returns 0, or prints the cause of an error. */
int leader_events__init(struct leader_events *events, const char *event, u64 interval);
void leader_events__exit(struct leader_events *events);
/* Prints the cause and returns NULL if the CPU lacks the user's event. */
const struct leader_event *leader_events__primary(const struct leader_events *events,
						  struct perf_cpu cpu);

#endif /* __PERF_STAT_LEADER_EVENT_H */
