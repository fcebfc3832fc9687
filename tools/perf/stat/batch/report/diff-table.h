/* SPDX-License-Identifier: GPL-2.0 */
/* Prints the lines of perf batch diff and perf batch compare, each with its verdict. */
#ifndef __PERF_STAT_BATCH_REPORT_DIFF_TABLE_H
#define __PERF_STAT_BATCH_REPORT_DIFF_TABLE_H

#include "common/line-writer.h"
#include "stat/batch/report/verdict.h"

struct diff_table {
	/* The caller sets its options and @is_single, and the width. The rest starts as zeroes. */
	struct verdicts		verdicts;
	int			title_width;

	const char		*label;
	struct line_writer	out;
};

/* The lines of one label must follow each other, and point to the same text. */
void diff_table__add(struct diff_table *table, const struct comparison *it);
enum diff_status diff_table__finish(struct diff_table *table);

#endif /* __PERF_STAT_BATCH_REPORT_DIFF_TABLE_H */
