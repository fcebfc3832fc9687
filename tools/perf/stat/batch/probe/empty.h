/* SPDX-License-Identifier: GPL-2.0 */
/* Runs empty batches between probes in perf itself, to show what measuring costs. */
#ifndef __PERF_STAT_BATCH_PROBE_EMPTY_H
#define __PERF_STAT_BATCH_PROBE_EMPTY_H

#include "stat/batch/probe/links.h"

/* In assembly, for x86-64. */
void empty_batch(void);

/* Imitates the program's @sites. Returns 0, or prints why not and returns -1. */
int probe__run_empty_batches(struct probe_links *links, const struct probe_sites *sites);

#endif /* __PERF_STAT_BATCH_PROBE_EMPTY_H */
