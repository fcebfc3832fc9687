/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_STAT_BATCH_REPORT_STATISTICS_H
#define __PERF_STAT_BATCH_REPORT_STATISTICS_H

#include <stdbool.h>
#include <stddef.h>

/* A percentile from 1 to 100, or this. */
#define STATISTIC_MEAN 0

/* Percentiles are by nearest rank, so each is one of the values. May reorder them. */
double values__statistic(double *values, size_t nr, unsigned int statistic);

#define MAX_SEGMENTS 20

/* A statistic of one run, and of each of the equal stretches that it is cut into. */
struct estimate {
	unsigned int	statistic;
	double		value, segments[MAX_SEGMENTS];
	size_t		nr_segments;
};

/* The fewest values that give an interval. */
size_t statistic__values_needed(unsigned int statistic);
/*
 * @values are in the order of time, and are then reordered. @fewest is the
 * number that the shorter run has, so that both are cut alike.
 */
struct estimate values__estimate(double *values, size_t nr, unsigned int statistic, size_t fewest);

/* As fractions of the old value: infinite if that is 0, and the new one is not. */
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
/* For a time. @paced is from the values divided by their pace. */
struct change estimates__time_change(const struct estimate runs[2],
				     const struct estimate normalized[2], bool is_cpu_time);

#endif /* __PERF_STAT_BATCH_REPORT_STATISTICS_H */
