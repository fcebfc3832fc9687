/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counts references to entries of the build-id cache, so that with a rotation the cache
 * does not grow with each version of each binary. An entry that a rotating recorder makes has a
 * folder with an empty file for each holder. No other entry is ever removed. For a dump's
 * thread.
 */
#ifndef __PERF_SNAPSHOT_BINARIES_CACHE_REFS_H
#define __PERF_SNAPSHOT_BINARIES_CACHE_REFS_H

#include <linux/types.h>
#include <stdbool.h>
#include "util/strbuf.h"

/* The entries of the build-id cache that a dump uses. Some may go with its file. */
struct cache_refs {
	/*
	 * The name of the set of rotating files that this dump joins. Empty if its file stays
	 * for good.
	 */
	char		holder[20];
	/* Absolute paths, each with its NUL. */
	struct strbuf	entries;
	/* If @has_pins: the cache's folder, whose locks keep other dumps from releasing those. */
	int		pins_fd;
	bool		has_pins;
	/*
	 * The kernel's entries go with the files too. Only --snapshot-disk asks for that, since
	 * perf record leaves no sign that it has used such an entry.
	 */
	bool		holds_kernel;
	/* Optional: called before a binary of @size bytes is copied. */
	void		(*make_room)(struct cache_refs *refs, u64 size);
};

/* Makes @dir and its parents, in the cache. For any thread. Returns 0 or a negative errno. */
int binary_cache__make_dirs(const char *dir);

/* Call it before the entry in the folder @dir is made or used. Returns 0 or a negative errno. */
int cache_refs__add(struct cache_refs *refs, const char *dir);
/*
 * Removes the entry, unless someone else needs it. Returns false, and keeps the reference, if a
 * dump under way shares that: a recorder and a recovery may write with the same holder at once.
 */
bool cache_refs__release(const struct cache_refs *refs, const char *dir);
void cache_refs__exit(struct cache_refs *refs);

#endif /* __PERF_SNAPSHOT_BINARIES_CACHE_REFS_H */
