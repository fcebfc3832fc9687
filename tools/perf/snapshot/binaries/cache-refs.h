/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_BINARIES_CACHE_REFS_H
#define __PERF_SNAPSHOT_BINARIES_CACHE_REFS_H

#include "util/strbuf.h"

/* Of the cache's folders, whose names tell which binaries have run. */
#define CACHE_MODE 0700

/* The entries of the build-id cache that a dump uses, and that may go with its file. */
struct cache_refs {
	/* Stands for a set of rotating files. Empty if the file stays for good. */
	char		holder[20];
	/* Absolute paths, each with its NUL. */
	struct strbuf	entries;
};

/* Before the entry in the folder @dir is made or used. Returns 0 or a negative errno. */
int cache_refs__add(struct cache_refs *refs, const char *dir);
/* Removes the entry, unless someone else needs it. */
void cache_refs__release(const struct cache_refs *refs, const char *dir);

#endif /* __PERF_SNAPSHOT_BINARIES_CACHE_REFS_H */
