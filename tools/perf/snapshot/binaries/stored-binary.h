/* SPDX-License-Identifier: GPL-2.0 */
/* Puts the result of an inspection into the store, and gets it back for a recovery. */
#ifndef __PERF_SNAPSHOT_BINARIES_STORED_BINARY_H
#define __PERF_SNAPSHOT_BINARIES_STORED_BINARY_H

#include "snapshot/binaries/binary.h"
#include "snapshot/store/crash-store.h"
#include "snapshot/store/entries.h"

/* Its job must be done. Main thread only. */
void binary__store(struct binary *binary, struct crash_store *crash);
/*
 * Makes a new @binary the one that @entry describes, with its job done. Returns false if its
 * symbols should be in the folder @dir_fd, and are not whole.
 */
bool binary__restore(struct binary *binary, const struct store_entry *entry, int dir_fd);

struct stored_build_id build_id__to_stored(const struct build_id *build_id);
struct build_id build_id__from_stored(const struct stored_build_id *stored);

#endif /* __PERF_SNAPSHOT_BINARIES_STORED_BINARY_H */
