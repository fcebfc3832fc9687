// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/types.h>
#include <math.h>
#include <string.h>
#include "batch/statistics.h"

#define MIN_STRETCHES	5
/* Where a program lands in memory moves its times by about this much, all through a run. */
#define TIME_MARGIN	0.01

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

/* A stretch must have a fair chance of a value beyond the percentile. */
static size_t shortest_stretch(unsigned int statistic)
{
	return statistic == STATISTIC_MEAN ? 1 : 50 / min(statistic, 100 - statistic);
}

size_t statistic__values_needed(unsigned int statistic)
{
	return MIN_STRETCHES * shortest_stretch(statistic);
}

struct estimate values__estimate(double *values, size_t nr, unsigned int statistic, size_t fewest)
{
	struct estimate estimate = {
		.statistic = statistic,
		.nr_parts = min_t(size_t, fewest / shortest_stretch(statistic), MAX_STRETCHES),
	};

	for (size_t i = 0; i < estimate.nr_parts; i++) {
		size_t start = (u64)nr * i / estimate.nr_parts;
		size_t end = (u64)nr * (i + 1) / estimate.nr_parts;

		estimate.parts[i] = values__statistic(values + start, end - start, statistic);
	}
	if (nr)
		estimate.value = values__statistic(values, nr, statistic);
	return estimate;
}

/* Draws the @cut least and greatest in to the rest. */
static void winsorize(double *values, size_t nr, size_t cut)
{
	double sorted[MAX_STRETCHES], low, high;

	memcpy(sorted, values, nr * sizeof(*values));
	low = nth_smallest(sorted, nr, cut);
	high = nth_smallest(sorted, nr, nr - 1 - cut);
	for (size_t i = 0; i < nr; i++)
		values[i] = fmin(fmax(values[i], low), high);
}

struct noise {
	/* The standard deviation between stretches, and half of the 99% interval. */
	double	spread, margin;
};

/*
 * Neighbouring batches share the machine's state, so a million of them may prove no
 * more than a few. The noise is how the change differs between stretches; phases that
 * both runs have cancel out. What differs from one stretch to the next averages out.
 * The rest is drift, which does not: another pair of runs would have its own.
 */
static struct noise measure_noise(const struct estimate runs[2])
{
	/* Student's t for 99%, by the number of stretches. */
	static const double t[MAX_STRETCHES + 1] = {
		[MIN_STRETCHES] = 4.60, 4.03, 3.71, 3.50, 3.36, 3.25, 3.17, 3.11,
		3.05, 3.01, 2.98, 2.95, 2.92, 2.90, 2.88, 2.86,
	};
	double ratio = runs[0].value ? runs[1].value / runs[0].value : 1;
	double residues[MAX_STRETCHES], mean, variance = 0, jitter = 0, scale;
	size_t nr = runs[0].nr_parts;
	/* A few bad stretches, such as a warm-up, hardly move a percentile of the whole run. */
	size_t cut = runs[0].statistic == STATISTIC_MEAN || nr < 10 ? 0 : nr / 5;

	for (size_t i = 0; i < nr; i++)
		residues[i] = runs[1].parts[i] - runs[0].parts[i] * ratio;
	winsorize(residues, nr, cut);
	scale = (double)nr / (double)(nr - 2 * cut);

	mean = values__statistic(residues, nr, STATISTIC_MEAN);
	for (size_t i = 0; i < nr; i++) {
		variance += pow(residues[i] - mean, 2) / (double)(nr - 1);
		jitter += i ? pow(residues[i] - residues[i - 1], 2) / 2 / (double)(nr - 1) : 0;
	}
	jitter = fmin(jitter, variance);
	return (struct noise){
		.spread = scale * sqrt(variance),
		.margin = t[nr - 2 * cut] * scale * sqrt(jitter / (double)nr + variance - jitter),
	};
}

static double relative(double step, double base)
{
	return step ? step / base : 0;
}

static struct change compare(const struct estimate runs[2], double least_margin, double *spread)
{
	double base = runs[0].value, step = runs[1].value - base, margin;
	struct noise noise;

	if (runs[0].nr_parts < MIN_STRETCHES)
		return (struct change){ .value = relative(step, base) };
	noise = measure_noise(runs);
	*spread = relative(noise.spread, base);
	margin = hypot(noise.margin, least_margin * base);
	return (struct change){
		.value	= relative(step, base),
		.low	= fmax(relative(step - margin, base), -1),
		.high	= relative(step + margin, base),
		.known	= true,
	};
}

struct change estimates__change(const struct estimate runs[2])
{
	double spread;

	return compare(runs, 0, &spread);
}

/*
 * Computing takes longer on a slower CPU, and waiting does not. The runs show which
 * this is if the speed varied within them. Where they do not, the interval holds both.
 */
struct change estimates__time_change(const struct estimate runs[2], const struct estimate paced[2])
{
	double spread = 0, paced_spread = 0;
	struct change plain = compare(runs, TIME_MARGIN, &spread);
	struct change even = compare(paced, TIME_MARGIN, &paced_spread);
	double by_speed = plain.value - even.value;

	if (!plain.known || !even.known || !isfinite(by_speed))
		return plain;
	if (paced_spread < spread * 0.7) {
		/* It follows the speed, though perhaps not in full. */
		even.low -= fabs(by_speed) / 4;
		even.high += fabs(by_speed) / 4;
		even.at_equal_speed = true;
		return even;
	}
	if (spread < paced_spread * 0.7 && paced_spread > fabs(by_speed))
		return plain;
	plain.low -= fmax(by_speed, 0);
	plain.high -= fmin(by_speed, 0);
	return plain;
}
