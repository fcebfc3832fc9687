/* SPDX-License-Identifier: GPL-2.0 */
/*
 * --switch-max-files and --snapshot-disk: removes the oldest files, and the cache entries that
 * only they used. For a dump's thread, and for a check at start-up.
 *
 * A list on disk makes the limit hold across restarts. The folder itself would not do: a name
 * tells neither who made a file nor, if the clock was set, when. The list is a row of strings,
 * each with its NUL: the files' names, oldest first, each followed by the absolute paths of the
 * cache entries that no later file uses. It holds no sizes: they are read from the disk each
 * time, as others may remove files or add to entries. Only a recovered file, which is written
 * late, finds its place in the list by the times in the names.
 */
#ifndef __PERF_SNAPSHOT_DUMP_ROTATION_H
#define __PERF_SNAPSHOT_DUMP_ROTATION_H

#include <limits.h>
#include <stdbool.h>
#include "snapshot/binaries/cache-refs.h"
#include "snapshot/dump/config.h"

/* One dump's part in the rotation. Without either option it removes nothing. */
struct rotation {
	const char		*dir, *base;
	int			max_files;
	bool			trims_later;
	/* For a recovery, set by the caller: the files of later snapshots count as newer. */
	struct name_time	taken;
	/* This list's share of --snapshot-disk, or 0. */
	u64			max_bytes;
	/* The name of the list of files, which is beside them. */
	char			list[NAME_MAX + 1];
	struct cache_refs	refs;

	unsigned int		nr_removed;
	/* With @max_bytes: what the listed files and their cache entries take on disk. */
	u64			used;
	/* @has_spare says that some file which may be removed is left. */
	bool			is_measured, has_spare, is_writing;
};

/* The files that --snapshot-group took have a list of their own, and rotate among themselves. */
void rotation__init(struct rotation *rotation, const struct dump_config *config, bool by_group);
void rotation__exit(struct rotation *rotation);

/* At start-up: prints why the list cannot be used. This and the next return 0 or -errno. */
int rotation__check(const struct dump_config *config, bool by_group);
/*
 * Call it before the file gets its @name, so that no crash leaves a file that is never removed.
 * After a failed dump, a NULL @name lists only the cache entries.
 */
int rotation__add(const struct rotation *rotation, const char *name);
/* While the file grows: removes old ones to stay within the bytes, but never the last of them. */
void rotation__make_room(struct rotation *rotation, u64 file_size);
/* Once the file has its @name: removes the older ones that are beyond a limit. */
void rotation__trim(struct rotation *rotation, const char *name);
/*
 * With @config->trims_later: applies --switch-max-files to both lists, but only to the files
 * before the first of @spared, a row of names that each have their NUL. Returns how many went.
 */
unsigned int rotation__trim_sparing(const struct dump_config *config, const struct strbuf *spared);

#endif /* __PERF_SNAPSHOT_DUMP_ROTATION_H */
