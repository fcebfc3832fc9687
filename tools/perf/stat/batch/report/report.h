/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_STAT_BATCH_REPORT_REPORT_H
#define __PERF_STAT_BATCH_REPORT_REPORT_H

#include "stat/batch/report/dataset.h"
#include "stat/batch/report/input.h"

/* What perf batch report and diff have in common. */
struct batch_view {
	const char	*label, *events;
	/* For CSV. */
	const char	*separator;
	bool		json;
};

struct report_opts {
	struct batch_view	view;
	const char		*path;
	bool			rows, slowest_set;
	unsigned int		slowest;
};

struct diff_opts {
	struct batch_view	view;
	unsigned int		statistic;
	bool			per_item;
	/* A fraction. Negative if there is none. */
	double			threshold;
};

enum diff_status {
	DIFF__PASSED,
	DIFF__REGRESSED,
	DIFF__FAILED,
};

/* These return the exit status. */
int batch__report(const struct report_opts *opts);
enum diff_status batch__diff(const struct diff_opts *opts, const char *old_path,
			     const char *new_path);

static inline bool batch_view__shows(const struct batch_view *view,
				     const struct batch_column *column)
{
	return !view->events || batch_column__is_listed(column, view->events);
}

static inline const char *batch_group__title(const struct batch_group *group)
{
	return *group->label ? group->label : "(no label)";
}

/* The parts of a report. */
void batch__print_summary(const struct batch_view *view, const struct batch_reader *reader,
			  const struct batch_dataset *dataset);
void batch__print_histogram(const struct batch_column *column, double *values, size_t nr);

#endif /* __PERF_STAT_BATCH_REPORT_REPORT_H */
