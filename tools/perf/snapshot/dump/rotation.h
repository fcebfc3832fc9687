/* SPDX-License-Identifier: GPL-2.0 */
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

/* The files of --snapshot-group's members rotate among themselves. */
void rotation__init(struct rotation *rotation, const char *dir, const char *base, int max_files,
		    bool by_group);
void rotation__exit(struct rotation *rotation);

/* These two return 0 or a negative errno. */
int rotation__check(const struct rotation *rotation);
/* Before the file gets its @name, so that no crash leaves one that is never removed. */
int rotation__add(const struct rotation *rotation, const char *name);
/* Returns how many files it has removed. */
unsigned int rotation__trim(const struct rotation *rotation);

#endif /* __PERF_SNAPSHOT_DUMP_ROTATION_H */
