/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Records into history: it reads the events' rings into the memory store, looks up in /proc
 * what the records did not tell, and keeps the events open across CPU hotplug. It knows nothing
 * of who takes or writes snapshots. Main thread only.
 */
#ifndef __PERF_SNAPSHOT_RECORDING_H
#define __PERF_SNAPSHOT_RECORDING_H

#include "snapshot/binaries/binary-holder.h"
#include "snapshot/history/evlist-watch.h"
#include "snapshot/history/memory-store.h"
#include "snapshot/history/procfs.h"
#include "snapshot/history/rings.h"
#include "snapshot/history/source-rings.h"
#include "snapshot/jit/follower.h"
#include "snapshot/options.h"
#include "snapshot/resume/coverage.h"
#include "snapshot/store/folder.h"

struct recording {
	const struct snapshot_host *host;
	/* The samples' clock. */
	clockid_t		clock;

	/* Where records come from. */
	struct rings		rings;
	struct source_rings	sourced;
	struct evlist_watch	watch;
	struct reopener		reopener;
	struct coverage		coverage;
	struct procfs		procfs;

	/* Where they go. */
	struct store_folder	folder;
	struct memory_store	store;
	struct binary_holder	holder;
	struct jit_follower	jit;

	/* Per-task events that have not hung up. */
	int			nr_live_events;
	/* A ring has records to read; the main loop is to end; recording__stop() was called. */
	bool			drain_due, stop_asked, stopped;
	u64			last_sweep, tables_peak;
};

/* In the order of their use. All return 0 or a negative errno, and print nothing. */

/* The events are configured, but not open. From here on, @store takes synthesized records. */
int recording__init(struct recording *recording, const struct snapshot_opts *opts,
		    const struct snapshot_host *host, u64 memory);
/* The events are open and mapped. */
int recording__add_rings(struct recording *recording, struct machine *machine);
int recording__watch_events(struct recording *recording, struct loop *loop);
/* The triggers have added their events to @coverage. */
int recording__watch_coverage(struct recording *recording, struct loop *loop);
/* Starts the window: the events are about to be enabled. */
void recording__start(struct recording *recording);
/* It does nothing to a zeroed struct. */
void recording__exit(struct recording *recording);

/*
 * Moves the rings' records into history, and returns the time up to which that is complete.
 * For a take it does not read /proc, which would be slow.
 */
u64 recording__drain(struct recording *recording, bool for_take);
/* Drains, and does the periodic upkeep of history and the task table. Returns the same. */
u64 recording__tick(struct recording *recording);
/* Disables the events and drains for the last time. Returns the same. */
u64 recording__stop(struct recording *recording);
/* Whether all of -p, -t or -u has exited. SIGCHLD tells of a workload's end instead. */
bool recording__target_has_ended(const struct recording *recording);

#endif /* __PERF_SNAPSHOT_RECORDING_H */
