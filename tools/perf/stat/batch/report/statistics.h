/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Percentiles, and the confidence interval of a change between two runs. It takes plain
 * values. A run is cut into equal segments in time, whose differences show the noise.
 */
#ifndef __PERF_STAT_BATCH_REPORT_STATISTICS_H
#define __PERF_STAT_BATCH_REPORT_STATISTICS_H

#include <stdbool.h>
#include <stddef.h>

/* A statistic is a percentile from 1 to 100, or this. */
#define STATISTIC_MEAN 0

/* Percentiles are by nearest rank, so each is one of the values. May reorder them. */
double values__statistic(double *values, size_t nr, unsigned int statistic);

#define MAX_SEGMENTS 20

/* A statistic of a whole run, and of each of its segments. */
struct estimate {
	unsigned int	statistic;
	double		value, segments[MAX_SEGMENTS];
	size_t		nr_segments;
};

/* The fewest values from which a run gives a confidence interval. */
size_t statistic__values_needed(unsigned int statistic);
/*
 * @values must be in the order of time, and get reordered. @fewest is the number of values
 * in the shorter of the two runs, so that both get as many segments.
 */
struct estimate values__estimate(double *values, size_t nr, unsigned int statistic, size_t fewest);

/* In fractions of the old value. It is infinite if only the old value is 0. */
struct change {
	double	value, low, high;
	/* The standard deviation of the change between segments. */
	double	spread;
	/* Whether there is a 99% interval, from @low to @high. */
	bool	known;
	/* Whether the effect of the CPU's speed was taken out. */
	bool	at_equal_speed;
};

/* Each takes the old run's estimate, then the new one's. */
struct change estimates__change(const struct estimate runs[2]);
/* For a column of times. @normalized is from each value divided by its speed probe. */
struct change estimates__time_change(const struct estimate runs[2],
				     const struct estimate normalized[2], bool is_cpu_time);

#endif /* __PERF_STAT_BATCH_REPORT_STATISTICS_H */
