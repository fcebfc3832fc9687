/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the processes that are sampled in generated code, has the workers look at their perf maps
 * and jitdump files, and keeps the logs of those for as long as a sample may need them. It reads
 * history's notes after the fact, so neither a sample nor a take costs more. Main thread only,
 * but for @logs.
 */
#ifndef __PERF_SNAPSHOT_JIT_FOLLOWER_H
#define __PERF_SNAPSHOT_JIT_FOLLOWER_H

#include "snapshot/history/memory-store.h"
#include "snapshot/jit/log.h"
#include "snapshot/jit/tail.h"

/* A zeroed struct follows nothing. */
struct jit_follower {
	/* For a dump, between jit_follower__lend() and jit_follower__take_back(). */
	struct jit_logs		logs;
	struct jit_source	*lent;

	struct memory_store	*store;
	clockid_t		clock;
	/* All struct jit_source, and by pid those whose process has not ended. */
	struct list_head	sources;
	unsigned int		nr_sources;
	struct hashmap		by_pid;
	/* The newest chunk whose notes have been read, and the latest sample that was found. */
	u64			scanned, scanned_until;

	/* The bytes of the logs, and the part of those that the budget has been charged. */
	u64			memory, charged;
	struct jit_losses	lost;
	/* The last process that there was no room to follow. */
	u32			turned_away;
};

/* Logs may use @max_open descriptors. */
void jit_follower__start(struct jit_follower *follower, struct memory_store *store,
			 clockid_t clock, unsigned long max_open);
void jit_follower__exit(struct jit_follower *follower);
/* Call it after a drain, and before history and the task table age. */
void jit_follower__tick(struct jit_follower *follower, u64 now);

/* Before a dump: starts a look at each file that @view may need, and keeps those logs. */
void jit_follower__lend(struct jit_follower *follower, const struct view *view);
void jit_follower__take_back(struct jit_follower *follower);

#endif /* __PERF_SNAPSHOT_JIT_FOLLOWER_H */
