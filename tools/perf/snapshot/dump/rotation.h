/* SPDX-License-Identifier: GPL-2.0 */
/*
 * --switch-max-files: removes the oldest files, and the cache entries that only they used. For
 * a dump's thread, and for a check at start-up.
 *
 * A list on disk makes the limit hold across restarts. The folder itself would not do: a name
 * tells neither who made a file nor, if the clock was set, when. The list is a row of strings,
 * each with its NUL: the files' names, oldest first, each followed by the absolute paths of the
 * cache entries that no later file uses.
 */
#ifndef __PERF_SNAPSHOT_DUMP_ROTATION_H
#define __PERF_SNAPSHOT_DUMP_ROTATION_H

#include <limits.h>
#include <stdbool.h>
#include "snapshot/binaries/cache-refs.h"

/* One dump's part in --switch-max-files. Without that option it removes nothing. */
struct rotation {
	const char		*dir, *base;
	int			max_files;
	/* The name of the list of files, which is beside them. */
	char			list[NAME_MAX + 1];
	struct cache_refs	refs;
};

/* The files that --snapshot-group took have a list of their own, and rotate among themselves. */
void rotation__init(struct rotation *rotation, const char *dir, const char *base, int max_files,
		    bool by_group);
void rotation__exit(struct rotation *rotation);

/* At start-up: prints why the list cannot be used. This and the next return 0 or -errno. */
int rotation__check(const char *dir, const char *base, int max_files, bool by_group);
/* Call it before the file gets its @name, so that no crash leaves a file that is never removed. */
int rotation__add(const struct rotation *rotation, const char *name);
/* Returns how many files it has removed. */
unsigned int rotation__trim(const struct rotation *rotation);

#endif /* __PERF_SNAPSHOT_DUMP_ROTATION_H */
