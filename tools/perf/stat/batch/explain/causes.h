/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turns rows of whole stacks into the few causes that a person can read. A few samples may each
 * have a stack of their own, so running time goes to the functions that they have in common.
 */
#ifndef __PERF_STAT_BATCH_EXPLAIN_CAUSES_H
#define __PERF_STAT_BATCH_EXPLAIN_CAUSES_H

#include "stat/batch/explain/excess.h"

/*
 * Rewrites @rows in place, sorted and with each leaf set, and returns how many are left. Both times
 * keep their sums. The running time that is under no named function has the leaf -1.
 */
size_t excess_rows__to_causes(struct excess_row *rows, size_t nr);

#endif /* __PERF_STAT_BATCH_EXPLAIN_CAUSES_H */
