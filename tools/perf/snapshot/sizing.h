/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Chooses the memory cap, the size of the rings and the length of the window at start-up, from
 * an estimate of the events' data rate. Those that return an int print what is wrong.
 */
#ifndef __PERF_SNAPSHOT_SIZING_H
#define __PERF_SNAPSHOT_SIZING_H

#include "snapshot/history/memory-store.h"
#include "snapshot/options.h"

struct sizing {
	const struct snapshot_opts *opts;
	const struct snapshot_host *host;
	/* The memory cap, before the rings are counted. */
	u64		cap;
	/* The bytes of dead recorders' stores that this one is about to write and free. */
	u64		inherited;
	/* The user gave -m. */
	bool		has_ring_size;
	/* The expected bytes a second in one busy CPU's ring, and in history from @busy_cpus. */
	u64		cpu_rate, rate;
	int		busy_cpus;
	/* Some event, such as a tracepoint, has no set rate, and is not in the estimate. */
	bool		is_partial;
};

int sizing__init(struct sizing *sizing, const struct snapshot_opts *opts,
		 const struct snapshot_host *host, u64 inherited);
/* Before the events are opened: enlarges their rings, unless those have been given a size. */
void sizing__grow_rings(struct sizing *sizing);
/*
 * Once they are open: charges the rings to @store, with @source_bytes for those of
 * --switch-in. Shortens a default window that does not fit, and refuses one that was asked for.
 */
int sizing__fit(struct sizing *sizing, struct memory_store *store, u64 source_bytes);
/*
 * How often to drain rings of that size. This bounds the work of a take, the time until a new
 * binary is inspected, and how long starvation goes unnoticed.
 */
u64 sizing__tick(const struct sizing *sizing, u64 ring_size);
/* Prints the line that tells the user that recording has started. */
void sizing__announce(const struct sizing *sizing, const struct memory_store *store);

#endif /* __PERF_SNAPSHOT_SIZING_H */
