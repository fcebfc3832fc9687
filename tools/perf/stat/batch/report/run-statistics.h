/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The change between several runs of each side, and the rule for when there have been enough.
 * It takes plain values: one statistic for each run.
 */
#ifndef __PERF_STAT_BATCH_REPORT_RUN_STATISTICS_H
#define __PERF_STAT_BATCH_REPORT_RUN_STATISTICS_H

#include "stat/batch/report/statistics.h"

#define MAX_RUNS 10000

enum { OLD, NEW, NR_SIDES };

struct run_value {
	/* Whether the run had such batches at all. */
	bool	exists;
	double	plain;
	/* From each batch divided by its speed probe. 0 if there is none, or it is no time. */
	double	normalized;
};

/* One event of one label, in all runs. */
struct run_series {
	struct run_value	*runs[NR_SIDES];
	/* At most MAX_RUNS. */
	size_t			nr[NR_SIDES];
	/* Whether the two runs of each index were neighbours in time, in random order. */
	bool			is_paired;
	bool			is_time;
	/* The least step that a run's value can take, or 0 if the runs show that it is exact. */
	double			grain;
};

/* The interval misses with @risk. Stores each side's typical value in @values, or NAN. */
struct change run_series__change(const struct run_series *series, double risk,
				 double values[NR_SIDES]);

/*
 * The side that runs first in the @nth pair, from 0. Chance keeps a rhythm of the machine from
 * favouring a side. Every other pair reverses the @previous, in case going first is what counts.
 */
int pair__first_side(size_t nth, int previous, bool coin);

/*
 * Each look at the results so far is one more chance of a false alarm. So there are few looks,
 * and each spends a part of TOTAL_RISK. This much is kept for when the time is up.
 */
#define LAST_LOOK_RISK (TOTAL_RISK / 2)

/* It starts as all zeroes. */
struct looks {
	size_t	nr, next_at;
};

/* Call it after each pair of runs. Returns the risk that a look may take now, or 0 for none. */
double looks__spend(struct looks *looks, size_t nr_pairs, size_t nr_lines);

/* What one look has seen. Set @threshold, which is negative if there is none, and zero the rest. */
struct look {
	double	threshold;
	size_t	nr_open, nr_regressed;
};

void look__add(struct look *look, const struct change *change);

static inline bool look__decides(const struct look *look)
{
	return look->nr_regressed || !look->nr_open;
}

#endif /* __PERF_STAT_BATCH_REPORT_RUN_STATISTICS_H */
