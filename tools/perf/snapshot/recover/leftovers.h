/* SPDX-License-Identifier: GPL-2.0 */
/* Lists and discards the stores of dead recorders, and keeps their number and size bounded. */
#ifndef __PERF_SNAPSHOT_RECOVER_LEFTOVERS_H
#define __PERF_SNAPSHOT_RECOVER_LEFTOVERS_H

#include "snapshot/store/place.h"

/* The stores that one user keeps, and the share of RAM that they may take. */
#define MAX_LEFTOVERS		32
#define LEFTOVERS_RAM_SHARE	4

/* The first row of a table is its heading. */
void leftover__list(const struct leftover *leftover, bool is_first, bool json);
/* Prints the store's path, or why it stays and returns false. */
bool leftover__discard(const struct leftover *leftover);

/*
 * For a recorder that starts. Beyond the bounds it discards stores, and logs each: first those
 * that have only a window, and of like ones the oldest. The last one always stays.
 */
void leftovers__prune(const struct leftovers *found);

#endif /* __PERF_SNAPSHOT_RECOVER_LEFTOVERS_H */
