/* SPDX-License-Identifier: GPL-2.0 */
/* The groups of all CPUs. */
#ifndef __PERF_STAT_LEADER_CORES_H
#define __PERF_STAT_LEADER_CORES_H

#include <sys/types.h>
#include "stat/leader/group.h"

struct core {
	struct perf_cpu	cpu;
	/* The first sets the pace. */
	struct group	*groups;
	int		nr_groups;
	/* Of its folder in sysfs, which is made anew when it comes online. 0 when offline. */
	ino_t		generation;
	/* How often it has gone offline. */
	unsigned int	nr_outages;
	bool		is_checked;
	/* When its leader was last known to be at work. */
	u64		heard;
};

struct cores {
	struct core	*all;
	int		nr;
	size_t		ring_size;
	/* What the fastest ring holds, and the shortest time to a throttling. */
	u64		ring_time, throttle_time;
};

#define cores__for_each(cores, pos) \
	for (struct core *(pos) = (cores)->all; (pos) < (cores)->all + (cores)->nr; (pos)++)
#define core__for_each(of, pos) \
	for (struct group *(pos) = (of)->groups; (pos) < (of)->groups + (of)->nr_groups; (pos)++)

/*
 * Takes over all the events that can be sampled, from perf stat, which has them open
 * and disabled. Prints what is wrong.
 */
int cores__open(struct cores *cores, struct evlist *evlist, const struct tickers *tickers);
void cores__exit(struct cores *cores);
int cores__map(struct cores *cores, const struct tickers *tickers);

ino_t core__generation(const struct core *core);
bool cores__follow_evsels(const struct cores *cores);
/* Starts the groups of the CPUs that have an enabled event. */
void cores__start(struct cores *cores);
void cores__stop(struct cores *cores);
/* Gives the row at hand what the stopped groups have counted, unless they ticked at @time. */
void cores__settle(struct cores *cores, u64 time);
/* Looks at the rings, and whether a silent CPU has gone or is back. */
void cores__look(struct cores *cores, u64 now);
/* Takes the ticks of the row at @time. */
void cores__advance(struct cores *cores, u64 time);
/* True if a leader waits for cores__restart(). */
bool cores__find_strays(struct cores *cores, u64 now, u64 tolerance);
/* Those that only are off the grid are restarted until @deadline. */
void cores__restart(struct cores *cores, u64 deadline);

#endif /* __PERF_STAT_LEADER_CORES_H */
