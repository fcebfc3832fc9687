/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One subject's busy CPUs over time. Finds the stretch in which they differ most from the rest,
 * and judges whether that is a change, or only what the subject does all the time.
 */
#ifndef __PERF_SNAPSHOT_EXPLAIN_SERIES_H
#define __PERF_SNAPSHOT_EXPLAIN_SERIES_H

#include <stdbool.h>

#define MIN_SLOTS	12
#define MAX_SLOTS	400

enum direction {
	FALLS	= -1,
	RISES	= 1,
};

/* The slots from @from up to, but without, @to. Those ahead of them are "before". */
struct stretch {
	int	from, to;
};

struct series {
	/* sums[i] is the sum of the busy CPUs in the first i slots, times @direction. */
	double		sums[MAX_SLOTS + 1];
	int		nr;
	enum direction	direction;
	/* In seconds: the length of a slot, and the CPU time of one sample. */
	double		step, quantum;
};

/* The least that counts as a change: in busy CPUs, as a factor, and in seconds of CPU time. */
struct least_change {
	double	cpus, factor, seconds;
};

/* @busy has @series->nr slots, from MIN_SLOTS to MAX_SLOTS. The caller sets all but the sums. */
void series__load(struct series *series, const float *busy);
/* With @to_end, only a stretch that lasts to the last slot will do. */
struct stretch series__find_stretch(const struct series *series, bool to_end);
/* By how many busy CPUs @stretch differs, in the direction; or 0 if that is no change. */
double series__change(const struct series *series, struct stretch stretch,
		      const struct least_change *least);

#endif /* __PERF_SNAPSHOT_EXPLAIN_SERIES_H */
