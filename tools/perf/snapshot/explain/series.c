// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <math.h>
#include "snapshot/explain/series.h"

/* In standard deviations. A file has thousands of stretches to be wrong on. */
#define MIN_OVER_SAMPLING	4.5
#define MIN_OVER_WANDERING	6.0
/* A change is so many times as large as anything like it at another time. */
#define MIN_NOVELTY		3.0

void series__load(struct series *series, const float *busy)
{
	series->sums[0] = 0;
	for (int i = 0; i < series->nr; i++)
		series->sums[i + 1] = series->sums[i] + (double)busy[i] * series->direction;
}

/* The fewest slots that can show what is usual. */
static int least_before(const struct series *series)
{
	return series->nr / MIN_SLOTS;
}

static double mean(const struct series *series, int from, int to)
{
	return (series->sums[to] - series->sums[from]) / (to - from);
}

static double mean_outside(const struct series *series, struct stretch stretch)
{
	return (series->sums[series->nr] - series->sums[stretch.to] + series->sums[stretch.from]) /
	       (series->nr - stretch.to + stretch.from);
}

struct search {
	const struct series	*series;
	struct stretch		best;
	double			fit;
};

/* Its fit is the variance that two levels explain: one in the stretch, and one outside. */
static void try_stretch(struct search *search, int from, int to)
{
	const double *sums = search->series->sums;
	int nr = search->series->nr, length = to - from;
	double excess = (sums[to] - sums[from]) * nr - sums[nr] * length;

	if (excess > 0 && excess * excess > search->fit * length * (nr - length)) {
		search->fit = excess * excess / (length * (nr - length));
		search->best = (struct stretch){ from, to };
	}
}

/* Tries lengths that double, and then moves each end of the best: n log n steps, and not n * n. */
struct stretch series__find_stretch(const struct series *series, bool to_end)
{
	int first = least_before(series), nr = series->nr;
	struct search search = { .series = series, .best = { first, nr } };

	for (int from = first; from < nr; from++) {
		try_stretch(&search, from, nr);
		for (int length = 1; !to_end && from + length < nr; length *= 2)
			try_stretch(&search, from, from + length);
	}
	for (int round = 0; !to_end && round < 2; round++) {
		for (int to = search.best.from + 1; to <= nr; to++)
			try_stretch(&search, search.best.from, to);
		for (int from = first; from < search.best.to; from++)
			try_stretch(&search, from, search.best.to);
	}
	return search.best;
}

/* The most by which up to @length slots in a row, within @range, add up to more than @level. */
static double largest_excess(const struct series *series, struct stretch range, int length,
			     double level, int sign)
{
	/* The slots at which such a run may start, with the lowest running total at @head. */
	int starts[MAX_SLOTS + 1] = {}, head = 0, tail = 0;
	double totals[MAX_SLOTS + 1] = {}, largest = 0;

	for (int i = range.from; i <= range.to; i++) {
		totals[i] = sign * (series->sums[i] - level * i);
		while (tail > head && totals[starts[tail - 1]] >= totals[i])
			tail--;
		starts[tail++] = i;
		head += starts[head] < i - length;
		largest = fmax(largest, totals[i] - totals[starts[head]]);
	}
	return largest;
}

/*
 * Work that comes and goes has other bursts like the stretch. Or else the stretch holds several
 * bursts, and has lulls between them like the time outside it.
 */
static bool is_novel(const struct series *series, struct stretch stretch, double inside,
		     double outside)
{
	const struct stretch before = { 0, stretch.from }, later = { stretch.to, series->nr };
	int length = stretch.to - stretch.from, rest = max(before.to, later.to - later.from);
	double burst = fmax(largest_excess(series, before, length, outside, 1),
			    largest_excess(series, later, length, outside, 1));
	/* Only what is nearer to the level outside is a lull: a culprit may fade, and still run. */
	double lull = 2 * largest_excess(series, stretch, rest, (inside + outside) / 2, -1);

	return (inside - outside) * length >= MIN_NOVELTY * burst &&
	       (inside - outside) * rest >= MIN_NOVELTY * lull;
}

/* The square root of a count of samples varies by a half, whatever the count. */
static bool exceeds_sampling(const struct series *series, int length, double high, double low)
{
	double share = 1.0 / length + 1.0 / (series->nr - length);

	return 2 * (sqrt(high) - sqrt(low)) >=
	       MIN_OVER_SAMPLING * sqrt(series->quantum / series->step * share);
}

/*
 * A real load wanders more than its samples' count explains, and slowly. So this measures how the
 * means of several slots in a row vary, outside the stretch.
 */
static bool exceeds_wandering(const struct series *series, struct stretch stretch, double high,
			      double low)
{
	int length = stretch.to - stretch.from, rest = series->nr - length, nr = 0;
	int width = max(1, min(length, rest / 4));
	double level = mean_outside(series, stretch), squares = 0;
	/* The smaller the factor, the likelier it is a slow swing that the file has only one of. */
	double bound = (high - low) / (MIN_OVER_WANDERING * (1 + 1.5 * low / high));

	for (int i = 0; i + width <= series->nr; i++) {
		double deviation = mean(series, i, i + width) - level;

		if (i + width <= stretch.from || i >= stretch.to) {
			squares += deviation * deviation;
			nr++;
		}
	}
	return bound * bound * nr >= squares * width * (1.0 / length + 1.0 / rest);
}

double series__change(const struct series *series, struct stretch stretch,
		      const struct least_change *least)
{
	int length = stretch.to - stretch.from;
	double inside = mean(series, stretch.from, stretch.to);
	double outside = mean_outside(series, stretch);
	double usual = fmax(outside, mean(series, 0, stretch.from)), size = inside - usual;
	double high = fmax(fabs(inside), fabs(usual)), low = fmin(fabs(inside), fabs(usual));
	/* A change that is older than most of the file is no surer than the time before it. */
	int shorter = min(length, series->nr - length);

	if (size < least->cpus || high < low * least->factor ||
	    size * shorter * series->step < least->seconds ||
	    !exceeds_sampling(series, length, high, low) ||
	    !exceeds_wandering(series, stretch, high, low))
		return 0;
	/* A service that is back where it began has only recovered from a dip. */
	if (low > high / 3 && inside - mean(series, 0, least_before(series)) < size / 3)
		return 0;
	return is_novel(series, stretch, inside, outside) ? size : 0;
}
