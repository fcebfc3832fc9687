/* SPDX-License-Identifier: GPL-2.0 */
/* Passes rows, live or from a file, to the printer, the store and the count of missing ticks. */
#ifndef __PERF_STAT_LEADER_OUTPUT_H
#define __PERF_STAT_LEADER_OUTPUT_H

#include "stat/leader/missing.h"
#include "stat/leader/printer.h"
#include "stat/leader/store.h"

struct leader_output {
	struct leader_row	row;
	struct missing_ticks	missing;
	/* Each of these two is used only if the caller has initialized it. */
	struct leader_printer	printer;
	struct leader_store	store;
	/* The first error, after which nothing more is written. */
	int			err;
};

/* Allocates @row, for the caller to fill. @output must be zeroed. Returns 0 or -ENOMEM. */
int leader_output__init(struct leader_output *output, struct evlist *evlist);
void leader_output__exit(struct leader_output *output);
/* Prints and stores @row. */
void leader_output__add(struct leader_output *output);
void leader_output__flush(struct leader_output *output);
/* Flushes, and prints the totals of missing ticks and any error, which it returns. */
int leader_output__finish(struct leader_output *output);

#endif /* __PERF_STAT_LEADER_OUTPUT_H */
