/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_WALL_OUTPUT_H
#define __PERF_WALL_OUTPUT_H

#include "wall/sums.h"

/* For people. @most limits the rows. */
void wall__print_text(const struct wall_sums *sums, size_t most);
void wall__print_json(const struct wall_sums *sums, size_t most);
/* From VIEW__STACK. */
void wall__print_folded(const struct wall_sums *sums);
int wall__print_trace(const struct wall_selection *selection);

#endif /* __PERF_WALL_OUTPUT_H */
