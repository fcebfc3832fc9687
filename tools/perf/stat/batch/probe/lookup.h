/* SPDX-License-Identifier: GPL-2.0 */
/* Finds a function or a USDT probe by its name, in a program or in its libraries. */
#ifndef __PERF_STAT_BATCH_PROBE_LOOKUP_H
#define __PERF_STAT_BATCH_PROBE_LOOKUP_H

#include <sys/types.h>
#include "stat/batch/probe/sites.h"

/*
 * Adds the sites of @spec, "[BINARY:]NAME", with the @role of a call, a begin or an end. It looks
 * in the process @pid or, if that is 0, in @command. Returns 0, or prints why not and returns -1.
 */
int probe_sites__look_up(struct probe_sites *sites, const char *spec, u32 role, pid_t pid,
			 const char *command);
/* Returns the NAME of a @spec. */
const char *probe_spec__name(const char *spec);

#endif /* __PERF_STAT_BATCH_PROBE_LOOKUP_H */
