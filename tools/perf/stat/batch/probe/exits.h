/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the instructions by which a call of a function ends, in x86-64 code. */
#ifndef __PERF_STAT_BATCH_PROBE_EXITS_H
#define __PERF_STAT_BATCH_PROBE_EXITS_H

#include "stat/batch/probe/sites.h"

/* Adds those of the function at @entry, and its first. Returns 0, or prints why not and -1. */
int probe_sites__add_call(struct probe_sites *sites, const struct binary *binary, u64 entry,
			  const char *name);

#endif /* __PERF_STAT_BATCH_PROBE_EXITS_H */
