/* SPDX-License-Identifier: GPL-2.0 */
/* Where the rows go, live or from a file. */
#ifndef __PERF_STAT_LEADER_OUTPUT_H
#define __PERF_STAT_LEADER_OUTPUT_H

#include "stat/leader/missing.h"
#include "stat/leader/printer.h"
#include "stat/leader/store.h"

struct leader_output {
	struct leader_row	row;
	struct missing_ticks	missing;
	/* Each is in use if it has been set up. */
	struct leader_printer	printer;
	struct leader_store	store;
	/* The first error, after which nothing more is written. */
	int			err;
};

/* Sets up the row and the tally. */
int leader_output__init(struct leader_output *output, struct evlist *evlist);
void leader_output__exit(struct leader_output *output);
/* Puts out the row. */
void leader_output__add(struct leader_output *output);
void leader_output__flush(struct leader_output *output);
/* Prints the totals of the losses, and the error. */
int leader_output__finish(struct leader_output *output);

#endif /* __PERF_STAT_LEADER_OUTPUT_H */
