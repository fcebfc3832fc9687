/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An inspection of a mapped file: a worker opens it, takes its build id and symbols, and closes
 * it at once. Nothing is held open or leased, so nobody who writes, deletes or unmounts can
 * notice. The main thread calls these.
 */
#ifndef __PERF_SNAPSHOT_BINARIES_INSPECT_H
#define __PERF_SNAPSHOT_BINARIES_INSPECT_H

#include <time.h>
#include "snapshot/binaries/binary.h"

/* The memory that a binary of that file takes. */
size_t binary__size(const struct mapped_file *file);
/* Returns a binary whose job inspects the file, or NULL. Destroying the job frees it. */
struct binary *binary__new(struct mapped_file *file, clockid_t clock, bool keep_symbols);
/* Only before its job is submitted. Returns false if it has no room for another. */
bool binary__add_user(struct binary *binary, const struct binary_user *user);

#endif /* __PERF_SNAPSHOT_BINARIES_INSPECT_H */
