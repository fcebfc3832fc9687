/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Joins the tracer to perf record. The tracer makes all of the file's records. perf record's own
 * events are stand-ins: they describe those records, and perf record enables and disables them as
 * usual, but they sample nothing.
 */
#ifndef __PERF_WALL_RECORD_SOURCE_H
#define __PERF_WALL_RECORD_SOURCE_H

#include <errno.h>
#include "wall/record/targets.h"

#if defined(HAVE_BPF_SKEL) && (defined(HAVE_LIBDW_SUPPORT) || defined(HAVE_DWARF_SUPPORT)) && \
	(defined(__x86_64__) || defined(__aarch64__))
/* Returns 0; or -EOPNOTSUPP, with nothing changed, if BPF does not work here. */
int wall_source__new(const struct wall_host *host, struct wall_target *target);
#else
#define wall_source__new(...) (-EOPNOTSUPP)
#endif

#endif /* __PERF_WALL_RECORD_SOURCE_H */
