/* SPDX-License-Identifier: GPL-2.0 */
/* Prints rows as perf stat -I does, with their marks. */
#ifndef __PERF_STAT_LEADER_TABLE_H
#define __PERF_STAT_LEADER_TABLE_H

#include "stat/leader/row.h"
#include "stat/rows.h"

/* What is printed for one event and one aggregate of CPUs. */
struct table_line {
	/* The mean time that the counts cover, of the CPUs that have any. */
	u64		duration;
	unsigned int	nr_counted;
	/* How many of its CPUs have each mark. */
	unsigned int	marks[TICK__NR_MARKS];
};

struct table {
	struct stat_rows	rows;
	/* The row before, and the aggregate of each cell. */
	struct stat_cell	*before;
	int			*aggr_idx;
	u64			time;
	struct table_line	*lines;
	/* The marks of the line that is being printed. */
	unsigned int		marks[TICK__NR_MARKS];
};

int table__init(struct table *table, struct evlist *evlist, struct target *target,
		const struct perf_stat_config *config);
void table__exit(struct table *table);
/* These return 0 or a negative errno. */
int table__add(struct table *table, const struct leader_row *row);
int table__flush(struct table *table);

#endif /* __PERF_STAT_LEADER_TABLE_H */
