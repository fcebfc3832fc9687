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
/* Whether the run has enough values for an interval, and all its segments agree. */
bool estimate__is_steady(const struct estimate *estimate);

/* The chance that any interval of a comparison misses. Its lines and its looks share this. */
#define TOTAL_RISK	0.01
/* Where a program lands in memory moves its times by about this much, all through a run. */
#define TIME_MARGIN	0.01
/* How far one whole run is taken to differ from the next, if there is no next to show it. */
#define RUN_LEEWAY	0.1

/* The size that Student's t exceeds, to either side, with the chance @risk. */
double student__quantile(double risk, size_t degrees);

/* In fractions of the old value. It is infinite if only the old value is 0. */
struct change {
	double	value, low, high;
	/* The standard deviation of the change between segments. */
	double	spread;
	/* Whether there is an interval, from @low to @high. */
	bool	known;
	/* Whether the effect of the CPU's speed was taken out. */
	bool	at_equal_speed;
};

/* From the old value, the step to the new one, and half of the interval in the same unit. */
struct change change__around(double base, double step, double margin);
/* Widens the interval of two single runs by RUN_LEEWAY. */
void change__allow_for_runs(struct change *change);

/* Each takes the old run's estimate, then the new one's. The interval misses with @risk. */
struct change estimates__change(const struct estimate runs[2], double risk);
/* For a column of times. @normalized is from each value divided by its speed probe. */
struct change estimates__time_change(const struct estimate runs[2],
				     const struct estimate normalized[2], bool is_cpu_time,
				     double risk);

#endif /* __PERF_STAT_BATCH_REPORT_STATISTICS_H */
