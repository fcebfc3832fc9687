/* SPDX-License-Identifier: GPL-2.0 */
/* The files whose code a running process has mapped. */
#ifndef __PERF_STAT_BATCH_PROBE_MAPPINGS_H
#define __PERF_STAT_BATCH_PROBE_MAPPINGS_H

#include <stdio.h>
#include "stat/batch/probe/binary.h"

struct code_mapping {
	unsigned long		start, end;
	unsigned long long	offset;
	/* The path reaches a file that is in a container, or that was deleted or replaced. */
	char			path[96], name[PATH_MAX];
};

FILE *code_mappings__open(pid_t pid);
bool code_mappings__next(FILE *maps, pid_t pid, struct code_mapping *map);
/* Opens the binary that holds @address, and returns the offset there. Returns 0 if none does. */
u64 code_mappings__find(pid_t pid, u64 address, struct binary *binary);

#endif /* __PERF_STAT_BATCH_PROBE_MAPPINGS_H */
