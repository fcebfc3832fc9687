/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The snapshots in a dead recorder's store, and its last window as one more, ready for a dump.
 * It makes no system calls.
 */
#ifndef __PERF_SNAPSHOT_RECOVER_CONTENTS_H
#define __PERF_SNAPSHOT_RECOVER_CONTENTS_H

#include "snapshot/history/queue.h"
#include "snapshot/recover/chunks.h"

#define WINDOW_TRIGGER	"died"
#define WINDOW_LABEL	"recovered"

struct found_snapshot {
	struct snapshot	snap;
	/* The chunks that it should have, and does not. */
	u64		nr_missing;
};

struct store_contents {
	/* Oldest first. */
	struct found_snapshot	*all;
	size_t			nr, capacity;
	/* The chunks and entries that the recorder found no room for. */
	u64			nr_misses;
};

/* @loader has loaded. Returns 0 or -ENOMEM. Free @contents->all whatever it returns. */
int store_contents__find(struct store_contents *contents, const struct chunk_loader *loader,
			 int pid);

/* NULL if the recorder died before its first drain. */
const struct stored_window *store_entries__window(const struct store_entries *entries);

#endif /* __PERF_SNAPSHOT_RECOVER_CONTENTS_H */
