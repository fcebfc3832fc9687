/* SPDX-License-Identifier: GPL-2.0 */
/* Prints what perf batch explain has found. */
#ifndef __PERF_STAT_BATCH_EXPLAIN_PRINT_H
#define __PERF_STAT_BATCH_EXPLAIN_PRINT_H

#include "stat/batch/batch.h"
#include "stat/batch/explain/excess.h"

void batch_excess__print_json(const struct batch_excess *excess, const struct batch *batch);
/* It condenses the rows. */
void batch_excess__print_text(struct batch_excess *excess, const struct batch *batch);

#endif /* __PERF_STAT_BATCH_EXPLAIN_PRINT_H */
