/* SPDX-License-Identifier: GPL-2.0 */
/* Tells the BPF program which running processes to measure. It follows later forks itself. */
#ifndef __PERF_STAT_BATCH_PROBE_FAMILY_H
#define __PERF_STAT_BATCH_PROBE_FAMILY_H

#include <stdbool.h>
#include <sys/types.h>

/* Marks @pid in @map, and its @descendants. Returns 0 or a negative errno. */
int probe_family__add(int map, pid_t pid, bool descendants);

#endif /* __PERF_STAT_BATCH_PROBE_FAMILY_H */
