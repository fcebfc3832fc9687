/* SPDX-License-Identifier: GPL-2.0 */
/* Compares one event of one label between two batch files, and judges the change. */
#ifndef __PERF_STAT_BATCH_REPORT_COMPARE_H
#define __PERF_STAT_BATCH_REPORT_COMPARE_H

#include "stat/batch/report/input.h"
#include "stat/batch/report/statistics.h"

/* The share of a line's batches that may lack a count, for the line to pass a threshold. */
#define MAX_UNMEASURED 0.01

enum { OLD, NEW, NR_SIDES };

struct diff_opts {
	struct batch_view	view;
	unsigned int		statistic;
	bool			per_item;
	/* A fraction. Negative if there is none. */
	double			threshold;
};

/* The two files, and how many of their lines have had each outcome. */
struct batch_diff {
	const struct diff_opts	*opts;
	struct batch_input	sides[NR_SIDES];
	unsigned int		nr_judged, nr_unjudged, nr_missing, nr_unclear, nr_regressed;
	/* Lines that fail the threshold for want of batches, and for want of measured ones. */
	unsigned int		nr_too_few, nr_unmeasured;
};

/* One line of the output. */
struct comparison {
	const struct batch_group	*group;
	const struct batch_column	*column;
	/* The number of values. A side with none has no estimate. */
	size_t				nr[NR_SIDES];
	struct estimate			estimates[NR_SIDES];
	struct change			change;
	/* In one of the files, more than MAX_UNMEASURED of the batches may have no count. */
	bool				has_gaps;
	const char			*verdict;
};

/* @group and @column may be of either file. Counts the outcome in @diff. */
struct comparison batch_diff__compare(struct batch_diff *diff, const struct batch_group *group,
				      const struct batch_column *column);

#endif /* __PERF_STAT_BATCH_REPORT_COMPARE_H */
