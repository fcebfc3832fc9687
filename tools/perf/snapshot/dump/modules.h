/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_DUMP_MODULES_H
#define __PERF_SNAPSHOT_DUMP_MODULES_H

#include <stddef.h>

struct strbuf;

/* Copies @records to @out, with the modules that are loaded now. Returns 0 or -ENOMEM. */
int modules__update(const struct strbuf *records, size_t id_size, struct strbuf *out);

#endif /* __PERF_SNAPSHOT_DUMP_MODULES_H */
