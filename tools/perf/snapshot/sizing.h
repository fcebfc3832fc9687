/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_SIZING_H
#define __PERF_SNAPSHOT_SIZING_H

#include <linux/types.h>
#include <stdbool.h>

struct budget;
struct evlist;
struct record_opts;

/* How fast records are expected to come, in bytes a second. */
struct data_rate {
	u64	per_cpu, total;
	int	busy_cpus;
	/* Some event, such as a tracepoint, has no rate to go by. */
	bool	partial;
};

struct data_rate sizing__rate(struct evlist *evlist, struct record_opts *opts);
u64 sizing__memory(u64 asked, u64 room);
void sizing__grow_rings(struct record_opts *opts, int nr_rings, const struct data_rate *rate,
			u64 memory);
u64 sizing__ring_growth(const struct evlist *evlist);
u64 sizing__default_with_rings(u64 cap, u64 rings, u64 room);
u64 sizing__tick(u64 ring_size, const struct data_rate *rate);
u64 sizing__window_that_fits(const struct budget *budget, u64 rate);
u64 sizing__memory_needed(const struct budget *budget, u64 rate, u64 window);

#endif /* __PERF_SNAPSHOT_SIZING_H */
