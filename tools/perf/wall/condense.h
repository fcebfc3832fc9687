/* SPDX-License-Identifier: GPL-2.0 */
/* Turns rows of whole stacks into the few causes that a summary can name. */
#ifndef __PERF_WALL_CONDENSE_H
#define __PERF_WALL_CONDENSE_H

#include "wall/rows.h"

/*
 * Waits become one row if they are in the same function and its caller. Running time goes to the
 * deepest functions that have a good part of it. Each row then has the largest of its stacks, and
 * its @leaf is set. The rows end up sorted, and no more can be added.
 */
void wall_rows__condense(struct wall_rows *rows);

#endif /* __PERF_WALL_CONDENSE_H */
