/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Adds up the blocks that files and entries of the build-id cache take on disk, as du does: each
 * inode counts once, and so do the folders. For a dump's thread.
 */
#ifndef __PERF_SNAPSHOT_DUMP_DISK_USE_H
#define __PERF_SNAPSHOT_DUMP_DISK_USE_H

#include <limits.h>
#include "common/hash.h"

struct disk_use {
	u64		bytes;
	struct hashmap	inodes;
	/* The cache's folder with no links in its path, or empty if there is none. */
	char		cache[PATH_MAX];
};

void disk_use__init(struct disk_use *use);
void disk_use__exit(struct disk_use *use);

/* Returns whether it exists. */
bool disk_use__add_file(struct disk_use *use, int dir_fd, const char *name);
/* All that is in the entry's folder @dir, the link that leads to it, and the folders above both. */
void disk_use__add_entry(struct disk_use *use, const char *dir);

#endif /* __PERF_SNAPSHOT_DUMP_DISK_USE_H */
