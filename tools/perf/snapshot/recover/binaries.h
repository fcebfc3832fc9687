/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The binaries that a dead recorder's notes refer to. The store has those that it had inspected.
 * The others are inspected now, if their time stamps can still be held against the samples'.
 */
#ifndef __PERF_SNAPSHOT_RECOVER_BINARIES_H
#define __PERF_SNAPSHOT_RECOVER_BINARIES_H

#include <time.h>
#include "snapshot/recover/chunks.h"

struct found_binaries {
	struct chunk_loader	loader;
	/* The store's folder, and the samples' clock. */
	int			dir_fd;
	clockid_t		clock;
	/* Of struct binary, by the dead recorder's pointer. */
	struct hashmap		by_key;
};

/* Sets the loader's bind(). The workers must be running. */
void found_binaries__init(struct found_binaries *binaries);
/* Once the chunks are loaded. Unless @may_inspect, the others count as changed. */
void found_binaries__inspect(struct found_binaries *binaries, bool may_inspect);
void found_binaries__exit(struct found_binaries *binaries);

#endif /* __PERF_SNAPSHOT_RECOVER_BINARIES_H */
