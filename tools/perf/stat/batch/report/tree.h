/* SPDX-License-Identifier: GPL-2.0 */
/* Prints the trees of regions, with total and self counts. The dataset must be loaded. */
#ifndef __PERF_STAT_BATCH_REPORT_TREE_H
#define __PERF_STAT_BATCH_REPORT_TREE_H

#include "stat/batch/report/input.h"

/* A table for people, if the label has regions. */
void batch__print_tree(const struct batch_input *input, const struct batch_group *group);
/* For --regions: the trees of all labels, in the view's format. False if there is none. */
bool batch__print_trees(const struct batch_input *input);

#endif /* __PERF_STAT_BATCH_REPORT_TREE_H */
