/* SPDX-License-Identifier: GPL-2.0 */
/* The groups of all CPUs. */
#ifndef __PERF_STAT_LEADER_CPUS_H
#define __PERF_STAT_LEADER_CPUS_H

#include <sys/types.h>
#include "stat/leader/group.h"

struct leader_cpu {
	struct perf_cpu		id;
	/* The first sets the pace. */
	struct leader_group	*groups;
	int			nr_groups;
	/* Of its folder in sysfs, which is made anew when it comes online. 0 when offline. */
	ino_t			generation;
	/* How often it has gone offline. */
	unsigned int		nr_outages;
	bool			is_checked;
	/* When its leader was last known to be at work. */
	u64			last_active;
};

struct leader_cpus {
	struct leader_cpu	*all;
	int			nr;
	size_t			ring_size;
	/* What the fastest ring holds, and the shortest time to a throttling. */
	u64			ring_time, throttle_time;
};

#define for_each_leader_cpu(cpus, pos) \
	for (struct leader_cpu *(pos) = (cpus)->all; (pos) < (cpus)->all + (cpus)->nr; (pos)++)
#define for_each_leader_group(of, pos) \
	for (struct leader_group *(pos) = (of)->groups; \
	     (pos) < (of)->groups + (of)->nr_groups; (pos)++)

/*
 * Takes over all the events that can be sampled, from perf stat, which has them open
 * and disabled. Prints what is wrong.
 */
int leader_cpus__open(struct leader_cpus *cpus, struct evlist *evlist,
		      const struct leader_events *events);
void leader_cpus__exit(struct leader_cpus *cpus);
int leader_cpus__map(struct leader_cpus *cpus, const struct leader_events *events);

ino_t leader_cpu__generation(const struct leader_cpu *cpu);
bool leader_cpus__follow_evsels(const struct leader_cpus *cpus);
/* Starts the groups of the CPUs that have an enabled event. */
void leader_cpus__start(struct leader_cpus *cpus);
void leader_cpus__stop(struct leader_cpus *cpus);
/* Gives the row at hand what the stopped groups have counted, unless they ticked at @time. */
void leader_cpus__take_final(struct leader_cpus *cpus, u64 time);
/* Looks at the rings, and whether a silent CPU has gone or is back. */
void leader_cpus__poll(struct leader_cpus *cpus, u64 now);
/* Takes the ticks of the row at @time. */
void leader_cpus__advance(struct leader_cpus *cpus, u64 time);
/* True if a leader waits for cores__restart(). */
bool leader_cpus__need_restart(struct leader_cpus *cpus, u64 now, u64 tolerance);
/* Those that only are off the grid are restarted until @deadline. */
void leader_cpus__restart(struct leader_cpus *cpus, u64 deadline);

#endif /* __PERF_STAT_LEADER_CPUS_H */
