/* SPDX-License-Identifier: GPL-2.0 */
/* Collects several runs of each side. Of a run it keeps one statistic for each label and event. */
#ifndef __PERF_STAT_BATCH_REPORT_RUNS_H
#define __PERF_STAT_BATCH_REPORT_RUNS_H

#include "stat/batch/report/verdict.h"

struct run_label;

struct batch_runs {
	const struct diff_opts	*opts;
	bool			is_paired;
	size_t			nr[NR_SIDES];
	double			nr_lost[NR_SIDES];
	/* The labels and events that both sides have had. They share the risk. */
	size_t			nr_lines;

	/* Both are in the order in which they first occurred. */
	struct batch_column	*columns;
	struct run_label	**labels;
	size_t			nr_columns, columns_size, nr_labels, labels_size;
	struct hashmap		by_label;
	struct hash_index	by_name;
	int			title_width;
};

void batch_runs__init(struct batch_runs *runs, const struct diff_opts *opts, bool is_paired);
void batch_runs__exit(struct batch_runs *runs);
/* Takes a loaded file as the side's next run. Prints the cause if it returns false. */
bool batch_runs__add(struct batch_runs *runs, int side, const struct batch_input *input);
/* In these two, @risk is the chance that any of the intervals misses. */
struct look batch_runs__look(const struct batch_runs *runs, double risk);
enum diff_status batch_runs__print(const struct batch_runs *runs, double risk);

#endif /* __PERF_STAT_BATCH_REPORT_RUNS_H */
