/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A live recorder's store: its private folder, and the mapped file in it. The recorder holds a
 * lock on the folder, which tells others that it lives. Main thread only.
 */
#ifndef __PERF_SNAPSHOT_STORE_FOLDER_H
#define __PERF_SNAPSHOT_STORE_FOLDER_H

#include <limits.h>
#include "snapshot/store/crash-store.h"

/* A zeroed struct stands for none. */
struct store_folder {
	struct crash_store	store;
	/* Empty if there is no store. */
	char			path[PATH_MAX];
	int			dir_fd, fd;
	size_t			size;
};

/*
 * Makes a store in @place, for a recorder with that memory @cap and -o. It counts only once it
 * is published, with its first entries. Both return 0, or a negative errno and leave nothing.
 */
int store_folder__create(struct store_folder *folder, const char *place, u64 cap,
			 const char *output);
int store_folder__publish(struct store_folder *folder);
/* Whether somebody has deleted it, so that it would not outlive the recorder. */
bool store_folder__is_gone(const struct store_folder *folder);

/* Ends all changes, and removes the store unless @keep. Its slots stay mapped until the exit. */
void store_folder__close(struct store_folder *folder, bool keep);
void store_folder__exit(struct store_folder *folder);

/* Removes any store's folder, given by its descriptor and its path. */
void store_folder__remove(int dir_fd, const char *path);

#endif /* __PERF_SNAPSHOT_STORE_FOLDER_H */
