// SPDX-License-Identifier: GPL-2.0
#include <float.h>
#include <linux/kernel.h>
#include <linux/types.h>
#include <math.h>
#include <string.h>
#include "stat/batch/report/statistics.h"

#define MIN_SEGMENTS	5
/* Student's t shrinks little past this many degrees of freedom. */
#define MAX_DEGREES	100
/* How far other load may move the times of one run, even if the other run was steady. */
#define TIME_INTERFERENCE	0.1

/* Quickselect. Values are often equal, or in order, so both ends stop at the pivot. */
static double nth_smallest(double *values, size_t nr, size_t nth)
{
	long low = 0, high = (long)nr - 1;
	unsigned int seed = 1;

	while (low < high) {
		long i = low, j = high;
		double pivot;

		seed = seed * 1664525 + 1013904223;
		pivot = values[low + (long)((unsigned long long)seed * (high - low) >> 32)];
		while (i <= j) {
			double moved;

			while (values[i] < pivot)
				i++;
			while (values[j] > pivot)
				j--;
			if (i > j)
				break;
			moved = values[i];
			values[i++] = values[j];
			values[j--] = moved;
		}
		if ((long)nth <= j)
			high = j;
		else if ((long)nth >= i)
			low = i;
		else
			break;
	}
	return values[nth];
}

double values__statistic(double *values, size_t nr, unsigned int statistic)
{
	double sum = 0;

	if (statistic != STATISTIC_MEAN)
		return nth_smallest(values, nr, ((unsigned long long)nr * statistic - 1) / 100);
	for (size_t i = 0; i < nr; i++)
		sum += values[i];
	return sum / (double)nr;
}

/* A segment must have a fair chance of a value beyond the percentile. */
static size_t shortest_segment(unsigned int statistic)
{
	return statistic == STATISTIC_MEAN ? 1 : 50 / min(statistic, 100 - statistic);
}

size_t statistic__values_needed(unsigned int statistic)
{
	return MIN_SEGMENTS * shortest_segment(statistic);
}

struct estimate values__estimate(double *values, size_t nr, unsigned int statistic, size_t fewest)
{
	struct estimate estimate = {
		.statistic = statistic,
		.nr_segments = min_t(size_t, fewest / shortest_segment(statistic), MAX_SEGMENTS),
	};

	for (size_t i = 0; i < estimate.nr_segments; i++) {
		size_t start = (u64)nr * i / estimate.nr_segments;
		size_t end = (u64)nr * (i + 1) / estimate.nr_segments;

		estimate.segments[i] = values__statistic(values + start, end - start, statistic);
	}
	if (nr)
		estimate.value = values__statistic(values, nr, statistic);
	return estimate;
}

bool estimate__is_steady(const struct estimate *estimate)
{
	for (size_t i = 0; i < estimate->nr_segments; i++) {
		if (estimate->segments[i] != estimate->value)
			return false;
	}
	return estimate->nr_segments >= MIN_SEGMENTS;
}

/* Clamps the @cut least and the @cut greatest values to the range of the rest. */
static void winsorize(double *values, size_t nr, size_t cut)
{
	double sorted[MAX_SEGMENTS], low, high;

	memcpy(sorted, values, nr * sizeof(*values));
	low = nth_smallest(sorted, nr, cut);
	high = nth_smallest(sorted, nr, nr - 1 - cut);
	for (size_t i = 0; i < nr; i++)
		values[i] = fmin(fmax(values[i], low), high);
}

static double variance_of(const double *values, size_t nr)
{
	double mean = 0, variance = 0;

	for (size_t i = 0; i < nr; i++)
		mean += values[i] / (double)nr;
	for (size_t i = 0; i < nr; i++)
		variance += pow(values[i] - mean, 2) / (double)(nr - 1);
	return variance;
}

/* The chance that |t| is below sqrt(@degrees) * tan(@angle). It is a finite series. */
static double student_within(double angle, size_t degrees)
{
	double cosine = cos(angle), term = degrees % 2 ? cosine : 1, sum = 0;

	for (size_t i = degrees % 2 + 2; i <= degrees; i += 2) {
		sum += term;
		term *= cosine * cosine * (double)(i - 1) / (double)i;
	}
	return degrees % 2 ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

double student__quantile(double risk, size_t degrees)
{
	double low = 0, high = M_PI_2;

	degrees = min_t(size_t, degrees, MAX_DEGREES);
	/* The tangent is steep near a right angle, so the precision is relative to that. */
	while (high - low > fmax((M_PI_2 - low) / 100000, DBL_EPSILON)) {
		double middle = (low + high) / 2;

		if (1 - student_within(middle, degrees) > risk)
			low = middle;
		else
			high = middle;
	}
	return sqrt((double)degrees) * tan(high);
}

struct noise {
	/* The standard deviation between segments, and half of the interval. */
	double	spread, margin;
};

/*
 * Neighbouring batches share the machine's state, so a million of them may prove no more
 * than a few. The noise is therefore how the change differs between segments, in which
 * phases that both runs have cancel out. What differs from one segment to the next averages
 * out over a run. The rest is drift, which does not: another pair of runs would have its
 * own.
 *
 * An uneven change, such as a leak, would pass for noise by this measure. So the noise is
 * limited to about what the steadier run shows by itself.
 */
static struct noise measure_noise(const struct estimate runs[2], bool is_time, double risk)
{
	double ratio = runs[0].value ? runs[1].value / runs[0].value : 1;
	double residues[MAX_SEGMENTS], variance, jitter = 0, scale, error, steadier, most;
	size_t nr = runs[0].nr_segments;
	/* A few bad segments, such as a warm-up, hardly move a percentile of the whole run. */
	size_t cut = runs[0].statistic == STATISTIC_MEAN || nr < 10 ? 0 : nr / 5;

	for (size_t i = 0; i < nr; i++)
		residues[i] = runs[1].segments[i] - runs[0].segments[i] * ratio;
	winsorize(residues, nr, cut);
	scale = (double)nr / (double)(nr - 2 * cut);

	variance = variance_of(residues, nr);
	for (size_t i = 1; i < nr; i++)
		jitter += pow(residues[i] - residues[i - 1], 2) / 2 / (double)(nr - 1);
	jitter = fmin(jitter, variance);
	error = scale * sqrt(jitter / (double)nr + variance - jitter);
	steadier = fmin(variance_of(runs[0].segments, nr), variance_of(runs[1].segments, nr));
	most = hypot(2 * sqrt(steadier), is_time ? TIME_INTERFERENCE * runs[0].value : 0);
	return (struct noise){
		.spread = scale * sqrt(variance),
		.margin = student__quantile(risk, nr - 2 * cut - 1) * fmin(error, most),
	};
}

static double relative(double step, double base)
{
	return step ? step / base : 0;
}

struct change change__around(double base, double step, double margin)
{
	return (struct change){
		.value	= relative(step, base),
		.low	= fmax(relative(step - margin, base), -1),
		.high	= relative(step + margin, base),
		.known	= true,
	};
}

void change__allow_for_runs(struct change *change)
{
	double leeway = RUN_LEEWAY * (1 + change->value);

	if (!isfinite(leeway))
		return;
	change->low = fmax(change->value - hypot(change->value - change->low, leeway), -1);
	change->high = change->value + hypot(change->high - change->value, leeway);
}

static struct change compare(const struct estimate runs[2], bool is_time, double risk)
{
	double base = runs[0].value, step = runs[1].value - base;
	struct change change;
	struct noise noise;

	if (runs[0].nr_segments < MIN_SEGMENTS)
		return (struct change){ .value = relative(step, base) };
	noise = measure_noise(runs, is_time, risk);
	change = change__around(base, step, hypot(noise.margin, is_time ? TIME_MARGIN * base : 0));
	change.spread = relative(noise.spread, base);
	return change;
}

struct change estimates__change(const struct estimate runs[2], double risk)
{
	return compare(runs, false, risk);
}

/*
 * Computing takes longer on a slower CPU, and waiting does not. If the CPU's speed varied
 * within the runs, they show which of the two the batches do: the right one of @runs and
 * @normalized has the smaller spread. Otherwise the interval covers both, except that CPU
 * time is taken to be at least half computing.
 */
struct change estimates__time_change(const struct estimate runs[2],
				     const struct estimate normalized[2], bool is_cpu_time,
				     double risk)
{
	struct change plain = compare(runs, true, risk), adjusted = compare(normalized, true, risk);
	double by_speed = plain.value - adjusted.value;

	if (!plain.known || !adjusted.known || !isfinite(by_speed))
		return plain;
	if (adjusted.spread < plain.spread * 0.9) {
		/* The time follows the CPU's speed, though perhaps not in full. */
		adjusted.low -= fabs(by_speed) / 4;
		adjusted.high += fabs(by_speed) / 4;
		adjusted.at_equal_speed = true;
		return adjusted;
	}
	if (plain.spread < adjusted.spread * 0.7 && adjusted.spread > fabs(by_speed))
		return plain;
	if (is_cpu_time) {
		adjusted.value += by_speed / 4;
		adjusted.low += fmin(by_speed, 0) / 2;
		adjusted.high += fmax(by_speed, 0) / 2;
		adjusted.at_equal_speed = true;
		return adjusted;
	}
	plain.low -= fmax(by_speed, 0);
	plain.high -= fmin(by_speed, 0);
	return plain;
}
