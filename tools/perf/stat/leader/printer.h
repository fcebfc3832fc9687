/* SPDX-License-Identifier: GPL-2.0 */
/* Prints rows as perf stat -I does, and marks each line that lacks some CPU's tick. */
#ifndef __PERF_STAT_LEADER_PRINTER_H
#define __PERF_STAT_LEADER_PRINTER_H

#include "stat/leader/csv-lines.h"
#include "stat/leader/line.h"

/* What a row needs to know of a cell's event, so that it walks no list of events. */
struct printed_cell {
	/* Its counts in the previous row. */
	struct stat_cell	before;
	/* NULL if its CPU is in no aggregate. */
	struct leader_line	*line;
	/* A snapshot event gives a level, not a count. */
	bool			is_level;
	/* A cgroup's or a tool event's time enabled is not the time that has passed. */
	bool			has_own_time;
};

struct leader_printer {
	struct stat_rows	rows;
	struct printed_cell	*cells;
	/* Of the previous row. */
	u64			time;
	/* Of the row that is being printed. */
	u64			length;
	/* The duration_time events, and then NULL. */
	struct evsel		**durations;
	struct leader_line	*lines;
	size_t			nr_lines;
	/* The marks of the line that is being printed. */
	unsigned int		marks[TICK__NR_MARKS];
	/* The fast path, or NULL. It is chosen at the first row. */
	struct csv_lines	*csv;
	bool			has_printed;
};

/* Takes each event's priv pointer. Returns 0 or -ENOMEM. */
int leader_printer__init(struct leader_printer *printer, struct evlist *evlist,
			 struct target *target, const struct perf_stat_config *config);
void leader_printer__exit(struct leader_printer *printer);
/* Prints what was counted since the previous row. Returns 0 or a negative errno. */
int leader_printer__add(struct leader_printer *printer, const struct leader_row *row);

#endif /* __PERF_STAT_LEADER_PRINTER_H */
