/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the places outside a function that show that a call of it is over, in x86-64 code. */
#ifndef __PERF_STAT_BATCH_PROBE_CALLERS_H
#define __PERF_STAT_BATCH_PROBE_CALLERS_H

#include "stat/batch/probe/sites.h"

/* These return 0, or print why not and return -1. */

/* Adds the instruction after each direct call of @target, or of the symbol @name. */
int probe_sites__add_callers(struct probe_sites *sites, const struct binary *binary, u64 target,
			     const char *name);
/* Adds a return address that was seen in a running thread, if it can be probed. */
int probe_sites__add_caller(struct probe_sites *sites, const struct probe_caller *caller);
/* Adds the binary's ways to longjmp, and to catch an exception. */
int probe_sites__add_escapes(struct probe_sites *sites, const struct binary *binary);

#endif /* __PERF_STAT_BATCH_PROBE_CALLERS_H */
