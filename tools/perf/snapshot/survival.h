/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A recorder's part in outliving a crash: it makes its own store, and has those of its dead
 * predecessors written. That is left to a child, 'perf snapshot recover', so that a store which
 * holds up or crashes its reader costs no recording. Main thread only.
 */
#ifndef __PERF_SNAPSHOT_SURVIVAL_H
#define __PERF_SNAPSHOT_SURVIVAL_H

#include "snapshot/dump/config.h"
#include "snapshot/exec.h"
#include "snapshot/recording.h"

struct survival {
	struct recording	*recording;
	const struct dump_config *config;
	struct children		*children;
	struct snapshot_exec	*exec;
	/* --snapshot-store, or NULL. */
	const char		*place;

	/* The -o option as an absolute path. */
	char			output[PATH_MAX];
	bool			is_recovering, is_gone, misses_shown;
	/* By CLOCK_MONOTONIC: when to look for dead recorders' stores, and at our own. */
	u64			next_search, next_check;
	u64			backoff, nr_recovered;
};

/* Set the fields up to @place first. Returns the bytes that a recovery is going to free. */
u64 survival__init(struct survival *survival);
/* Returns the new store's folder. Without a usable place, it says so and returns -1. */
int survival__start(struct survival *survival);
/* For each tick: starts a recovery if one is due, and tells when our own store is in trouble. */
void survival__tick(struct survival *survival);
/* As the recorder ends: hurries a recovery, and returns true for as long as that goes on. */
bool survival__finish(struct survival *survival);
/* The folder of the store, or an empty string. */
const char *survival__path(const struct survival *survival);

#endif /* __PERF_SNAPSHOT_SURVIVAL_H */
