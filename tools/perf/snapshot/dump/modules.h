/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Brings the maps of kernel modules up to date for a dump, on its thread. The kernel writes no
 * record when it loads a module, and a new one often gets the addresses of one that has gone.
 */
#ifndef __PERF_SNAPSHOT_DUMP_MODULES_H
#define __PERF_SNAPSHOT_DUMP_MODULES_H

#include <stddef.h>

struct strbuf;

/* Copies the start-up's @records to @out, with the modules loaded now. Returns 0 or -ENOMEM. */
int modules__update(const struct strbuf *records, size_t id_size, struct strbuf *out);

#endif /* __PERF_SNAPSHOT_DUMP_MODULES_H */
