/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps the groups of all CPUs ticking: through enable and disable, throttling, drift and
 * CPU hotplug.
 */
#ifndef __PERF_STAT_LEADER_CPUS_H
#define __PERF_STAT_LEADER_CPUS_H

#include <sys/types.h>
#include "stat/leader/group.h"

struct leader_cpu {
	struct perf_cpu		id;
	/* The first is the primary group, whose ticks decide whether a row has this CPU. */
	struct leader_group	*groups;
	int			nr_groups;
	/* From hotplug__generation(): 0 while the CPU is offline. */
	ino_t			generation;
	/* How often it has gone offline. */
	unsigned int		nr_outages;
	/* @generation has been read since the last poll. */
	bool			is_checked;
	/* When its leader was last known to be ticking. */
	u64			last_active;
};

struct leader_cpus {
	struct leader_cpu	*all;
	int			nr;
	size_t			ring_size;
	/* Set by leader_cpus__watch(). */
	struct loop		*loop;
	/* How long the fastest leader takes to fill its ring, and to be throttled if idle. */
	u64			ring_time, throttle_time;
};

#define for_each_leader_cpu(cpus, pos) \
	for (struct leader_cpu *(pos) = (cpus)->all; (pos) < (cpus)->all + (cpus)->nr; (pos)++)
#define for_each_leader_group(of, pos) \
	for (struct leader_group *(pos) = (of)->groups; \
	     (pos) < (of)->groups + (of)->nr_groups; (pos)++)
#define for_all_leader_groups(cpus, pos) \
	for (int pos##_cpu = 0; pos##_cpu < (cpus)->nr; pos##_cpu++) \
		for_each_leader_group(&(cpus)->all[pos##_cpu], pos)

/* Sets up the CPUs, with no groups yet. Returns 0 or a negative errno. */
int leader_cpus__init(struct leader_cpus *cpus, const struct perf_cpu_map *map);
void leader_cpus__exit(struct leader_cpus *cpus);
/* Gives each group its ring. Returns 0, or prints the cause of an error. */
int leader_cpus__map(struct leader_cpus *cpus, const struct leader_events *events);

/* Whether the groups count just the events that perf stat has enabled. */
bool leader_cpus__follow_evsels(const struct leader_cpus *cpus);
/* Starts the CPU's stopped groups, if one has an enabled event. */
void leader_cpu__start(struct leader_cpu *cpu);
/* Gives the current row the stopped groups' final counts, unless they ticked at @time. */
void leader_cpus__take_final(struct leader_cpus *cpus, u64 time);
/* Checks the rings for ticks, and whether a CPU with none has gone offline or is back. */
void leader_cpus__poll(struct leader_cpus *cpus, u64 now);
/* Takes the ticks of the row at @time. */
void leader_cpus__advance(struct leader_cpus *cpus, u64 time);
/* Whether some leader is throttled, or ticks more than @tolerance from the rows' times. */
bool leader_cpus__need_restart(struct leader_cpus *cpus, u64 now, u64 tolerance);
/* Makes a wait of @loop end when a leader is throttled, where the kernel allows. */
void leader_cpus__watch(struct leader_cpus *cpus, struct loop *loop);
/* Whether such a leader is throttled now. It is then among those that need a restart. */
bool leader_cpus__poll_throttled(struct leader_cpus *cpus);
/* Restarts those leaders. Past @deadline it restarts only the throttled ones. */
void leader_cpus__restart(struct leader_cpus *cpus, u64 deadline);

#endif /* __PERF_STAT_LEADER_CPUS_H */
