/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps a snapshot from being written twice. Its file gets a name a moment before the store
 * forgets it, and the writer may be killed in between. So the writer first leaves a receipt in
 * the store's folder: a link to that name.
 *
 * @dir_fd is that folder, or negative for no store. Any thread may call these.
 */
#ifndef __PERF_SNAPSHOT_STORE_RECEIPTS_H
#define __PERF_SNAPSHOT_STORE_RECEIPTS_H

#include <linux/types.h>
#include <stdbool.h>

/* Before the file gets its @path. */
void receipt__promise(int dir_fd, u64 id, const char *path);
/* Once it has. From here on, the snapshot counts as written even if its file is taken away. */
void receipt__confirm(int dir_fd, u64 id);
/* Once the store no longer has the snapshot. */
void receipt__remove(int dir_fd, u64 id);
/* Whether it was written. If so, @path, of PATH_MAX bytes, tells where. */
bool receipt__find(int dir_fd, u64 id, char *path);

#endif /* __PERF_SNAPSHOT_STORE_RECEIPTS_H */
