/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Chooses how libperfctl groups perf's events, and so where each count is in a row of the
 * shared memory. The main thread calls it before the workload starts.
 */
#ifndef __PERF_STAT_BATCH_RECORD_LAYOUT_H
#define __PERF_STAT_BATCH_RECORD_LAYOUT_H

#include "stat/batch/record/shm.h"

struct evlist;
struct target;

/*
 * Writes the events into the shared memory, or else sets shm->refusal. They must be open,
 * which settles their attributes. With @stored, programs also measure empty batches and
 * run the speed probe. Returns 0 or a negative errno.
 */
int batch_layout__choose(struct batch_shm *shm, struct evlist *evlist, struct target *target,
			 bool stored);

#endif /* __PERF_STAT_BATCH_RECORD_LAYOUT_H */
