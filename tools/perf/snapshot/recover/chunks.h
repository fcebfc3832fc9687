/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Makes history's chunks out of a dead recorder's store. It checks each record as far as a dump
 * relies on it, and gives the map notes pointers that are good in this process. The records stay
 * where they are, so the file must be a private mapping. It makes no system calls.
 */
#ifndef __PERF_SNAPSHOT_RECOVER_CHUNKS_H
#define __PERF_SNAPSHOT_RECOVER_CHUNKS_H

#include "snapshot/history/history.h"
#include "snapshot/store/entries.h"

struct chunk_loader {
	struct store_entries		*entries;
	const struct record_layout	*layout;
	char				*file;
	size_t				size;
	/* Returns the binary that the dead recorder knew as @key. The note has its file already. */
	struct binary			*(*bind)(struct chunk_loader *loader, u64 key,
						 const struct map_note *note);
	/* Those that are whole, in order. Each is also the object of its entry. */
	struct list_head		chunks;
};

/* Returns 0 or -ENOMEM. Call chunk_loader__exit() whatever it returns. */
int chunk_loader__load(struct chunk_loader *loader);
void chunk_loader__exit(struct chunk_loader *loader);

/* Makes @view of the chunks that are whole. Returns how many others it should have had. */
u64 chunk_loader__view(const struct chunk_loader *loader, const struct stored_view *stored,
		       struct view *view);

#endif /* __PERF_SNAPSHOT_RECOVER_CHUNKS_H */
