/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decides which sampled mappings need an inspection of their file, hands those to the workers,
 * and holds the results for as long as a mapping or a note refers to them. Main thread only.
 */
#ifndef __PERF_SNAPSHOT_BINARIES_BINARY_HOLDER_H
#define __PERF_SNAPSHOT_BINARIES_BINARY_HOLDER_H

#include <time.h>
#include "snapshot/history/files.h"

struct binary_holder {
	struct binary_binder	binder;
	clockid_t		clock;
	/* If not, an inspection reads only the build id. */
	bool			keep_symbols;

	/* Binaries to inspect, and to free, that have not been handed to the workers yet. */
	struct list_head	new_binaries, releases;
	/* Those that have been, and whose results are not in the store yet. */
	struct list_head	inspecting;
	/* The bytes of symbol images that the budget has been charged. */
	u64			charged;
	bool			running;
};

void binary_holder__init(struct binary_holder *holder, clockid_t clock, bool keep_symbols);
/*
 * Starts the workers. Symbol images may use @max_open descriptors, and with @unwind they also
 * keep the tables for unwinding. Returns 0 or a negative errno.
 */
int binary_holder__start(struct binary_holder *holder, unsigned long max_open, bool unwind);
/* Hands over all the work since the last call. It may wake threads, so a take does not call it. */
void binary_holder__submit(struct binary_holder *holder);
/* Every binary must have been released. */
void binary_holder__exit(struct binary_holder *holder);

#endif /* __PERF_SNAPSHOT_BINARIES_BINARY_HOLDER_H */
