/* SPDX-License-Identifier: GPL-2.0 */
/* The events that lead the groups, and how often they tick. */
#ifndef __PERF_STAT_LEADER_TICKER_H
#define __PERF_STAT_LEADER_TICKER_H

#include <linux/perf_event.h>
#include <perf/cpumap.h>
#include <stdbool.h>

struct evlist;

struct ticker {
	struct perf_event_attr	attr;
	const char		*name;
	/* The time between ticks, on a busy CPU. */
	u64			step;
	/* A timer that ticks whatever its CPU does, and so can keep to the grid. */
	bool			is_steady;
	bool			needs_counter;
	/* The CPUs that have it; NULL for all. */
	struct perf_cpu_map	*cpus;
};

struct tickers {
	struct evlist	*evlist;
	/* The user's event, once for each kind of core. */
	struct ticker	*pacers;
	int		nr_pacers;
	/* For groups that take turns on the PMU. */
	struct ticker	rider;
	/* The kernel throttles a leader after so many ticks with none of its own. */
	u64		max_ticks;
};

/* Prints what is wrong. */
int tickers__init(struct tickers *tickers, const char *event, u64 interval);
void tickers__exit(struct tickers *tickers);
const struct ticker *tickers__pacer(const struct tickers *tickers, struct perf_cpu cpu);

#endif /* __PERF_STAT_LEADER_TICKER_H */
