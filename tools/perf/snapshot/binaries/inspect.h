/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_BINARIES_INSPECT_H
#define __PERF_SNAPSHOT_BINARIES_INSPECT_H

#include <time.h>
#include "snapshot/binaries/binary.h"

/* The memory that a binary of that file takes. */
size_t binary__size(const struct mapped_file *file);
/* Its job looks at the file; destroying the job frees it. */
struct binary *binary__new(struct mapped_file *file, clockid_t clock, bool keep_symbols);
/* Before its job is added. False if it has as many as it can. */
bool binary__add_user(struct binary *binary, const struct binary_user *user);

#endif /* __PERF_SNAPSHOT_BINARIES_INSPECT_H */
