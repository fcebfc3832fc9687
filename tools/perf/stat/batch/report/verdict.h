/* SPDX-License-Identifier: GPL-2.0 */
/* Judges the change of each label and event, and finds the exit status from all the verdicts. */
#ifndef __PERF_STAT_BATCH_REPORT_VERDICT_H
#define __PERF_STAT_BATCH_REPORT_VERDICT_H

#include "stat/batch/report/input.h"
#include "stat/batch/report/run-statistics.h"

/* The exit statuses. */
enum diff_status {
	DIFF__PASSED,
	DIFF__REGRESSED,
	DIFF__FAILED,
};

struct diff_opts {
	struct batch_view	view;
	unsigned int		statistic;
	bool			per_item;
	/* A fraction. Negative if there is none. */
	double			threshold;
};

/* One line of the output. */
struct comparison {
	const char			*label;
	const struct batch_column	*column;
	/* The numbers of values, and of the runs that had any. A side with none has NAN. */
	size_t				nr[NR_SIDES], nr_runs[NR_SIDES];
	double				values[NR_SIDES];
	struct change			change;
	/* On one side, too many of the batches may have no count. */
	bool				has_gaps;
	/* A single old run had twice the batches needed, or all of several had the label. */
	bool				was_common;
	/* Of single runs: the interval has RUN_LEEWAY. */
	bool				has_leeway;
	/* Only the lack of runs keeps the interval from being above 0. */
	bool				looks_higher;
};

/* How many lines have had each outcome. */
struct verdicts {
	const struct diff_opts	*opts;
	/* Whether there is only one run of each side. */
	bool			is_single;
	unsigned int		nr_judged, nr_unjudged, nr_missing, nr_unclear, nr_regressed;
	unsigned int		nr_with_leeway;
	/* Lines that fail the threshold for want of batches, of measured ones, and of runs. */
	unsigned int		nr_too_few, nr_unmeasured, nr_need_runs;
};

/* Counts the line's outcome, and returns its name. */
const char *verdicts__judge(struct verdicts *verdicts, const struct comparison *it);
/* Prints the reasons for it. */
enum diff_status verdicts__status(const struct verdicts *verdicts);

/* A lost batch has no label, so it counts against every line. */
double batch_input__nr_lost(const struct batch_input *input);
/* The other batches of the label that may lack a count in @column. */
double batch_input__nr_uncounted(const struct batch_input *input, const struct batch_group *group,
				 size_t column);

/* The share of a line's batches that may lack a count, for the line to pass a threshold. */
#define MAX_UNMEASURED 0.01

#endif /* __PERF_STAT_BATCH_REPORT_VERDICT_H */
