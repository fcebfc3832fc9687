// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <math.h>
#include <stdlib.h>
#include "stat/batch/report/run-statistics.h"

/* With fewer runs, each is needed to show the noise. */
#define MIN_TO_TRIM	8
/* Without a threshold, a change of less than this is not worth more runs. */
#define NEGLIGIBLE	0.02

/* The mean of the middle three fifths, which a few disturbed runs do not move. */
struct trimmed {
	double	mean;
	size_t	nr_kept;
	/* The squared deviations, of which none counts for more than the greatest of those kept. */
	double	squares;
};

static int ascending(const void *a, const void *b)
{
	const double *x = a, *y = b;

	return (*x > *y) - (*x < *y);
}

static struct trimmed trim(double *values, size_t nr)
{
	size_t cut = nr < MIN_TO_TRIM ? 0 : nr / 5;
	struct trimmed it = { .mean = NAN, .nr_kept = nr - 2 * cut };
	double least, most, sum = 0, reach;

	if (!nr)
		return it;
	qsort(values, nr, sizeof(*values), ascending);
	least = values[cut];
	most = values[nr - 1 - cut];
	/* Sums start from the least, so that equal values give an exact result. */
	for (size_t i = cut; i < nr - cut; i++)
		sum += values[i] - least;
	it.mean = least + sum / (double)it.nr_kept;
	/* If the values fall into clusters, a lopsided range would hide a whole one. */
	reach = fmax(it.mean - least, most - it.mean);
	for (size_t i = 0; i < nr; i++)
		it.squares += pow(fmin(fabs(values[i] - it.mean), reach), 2);
	return it;
}

static double value_of(const struct run_series *series, int side, size_t run, bool normalized)
{
	const struct run_value *value;

	if (run >= series->nr[side])
		return NAN;
	value = &series->runs[side][run];
	if (!value->exists)
		return NAN;
	return normalized ? value->normalized : value->plain;
}

/* For NR_SIDES as @side, takes the step from the old run to the new one in each pair. */
static struct trimmed trim_side(const struct run_series *series, int side, bool normalized)
{
	double values[MAX_RUNS];
	size_t nr = 0;

	for (size_t run = 0; run < max(series->nr[OLD], series->nr[NEW]); run++) {
		values[nr] = side < NR_SIDES ? value_of(series, side, run, normalized) :
					       value_of(series, NEW, run, normalized) -
					       value_of(series, OLD, run, normalized);
		nr += !isnan(values[nr]);
	}
	return trim(values, nr);
}

/* The t interval of a trimmed mean: of the steps if there are pairs, else of each side. */
static struct change compare(const struct run_series *series, bool normalized, double risk,
			     double values[NR_SIDES])
{
	struct trimmed old = trim_side(series, OLD, normalized);
	struct trimmed new = trim_side(series, NEW, normalized);
	double step = new.mean - old.mean, squares, weight, variance, margin;
	struct change change = change__around(old.mean, step, 0);
	size_t degrees;

	values[OLD] = old.mean;
	values[NEW] = new.mean;
	change.known = false;
	if (series->is_paired) {
		struct trimmed steps = trim_side(series, NR_SIDES, normalized);

		if (steps.nr_kept < 2)
			return change;
		step = steps.mean;
		squares = steps.squares;
		degrees = steps.nr_kept - 1;
		weight = 1 / (double)steps.nr_kept;
	} else {
		if (!old.nr_kept || !new.nr_kept || old.nr_kept + new.nr_kept < 3)
			return change;
		squares = old.squares + new.squares;
		degrees = old.nr_kept + new.nr_kept - 2;
		weight = 1 / (double)old.nr_kept + 1 / (double)new.nr_kept;
	}
	/* A small count, such as of context switches, may take the same step often by chance. */
	variance = fmax(squares / (double)degrees, step ? pow(series->grain / 2, 2) : 0);
	margin = variance ? student__quantile(risk, degrees) * sqrt(variance * weight) : 0;
	/* Runs that were not in turns may have had different phases of the machine. */
	if (series->is_time && !series->is_paired)
		margin = hypot(margin, TIME_MARGIN * old.mean);
	return change__around(old.mean, step, margin);
}

static bool has_all_probes(const struct run_series *series)
{
	for (int side = OLD; side < NR_SIDES; side++) {
		for (size_t i = 0; i < series->nr[side]; i++) {
			if (series->runs[side][i].exists && !series->runs[side][i].normalized)
				return false;
		}
	}
	return true;
}

/*
 * A time is taken at equal CPU speed if that makes it clearly steadier. The result must fit the
 * plain one, since a program can itself slow the CPU down. Having two choices halves the risk
 * that each may take.
 */
struct change run_series__change(const struct run_series *series, double risk,
				 double values[NR_SIDES])
{
	struct change plain, adjusted;
	double unused[NR_SIDES];

	if (!series->is_time || !has_all_probes(series))
		return compare(series, false, risk, values);
	plain = compare(series, false, risk / 2, values);
	adjusted = compare(series, true, risk / 2, unused);
	adjusted.at_equal_speed = plain.known && adjusted.value >= plain.low &&
				  adjusted.value <= plain.high &&
				  adjusted.high - adjusted.value < 0.7 * (plain.high - plain.value);
	return adjusted.at_equal_speed ? adjusted : plain;
}

int pair__first_side(size_t nth, int previous, bool coin)
{
	return nth % 2 ? !previous : coin ? NEW : OLD;
}

double looks__spend(struct looks *looks, size_t nr_pairs, size_t nr_lines)
{
	double nth = (double)looks->nr;

	/*
	 * Whatever the shape of the noise, the new side loses all of n pairs with a chance of 2^-n.
	 * Before that is small for all lines together, a look would rest on Student's t alone.
	 */
	if (nr_pairs < looks->next_at ||
	    (double)nr_pairs < MIN_TO_TRIM + log2((double)max_t(size_t, nr_lines, 1)))
		return 0;
	looks->nr++;
	looks->next_at = nr_pairs + nr_pairs / 4;
	/* These fractions add up to 1. */
	return (TOTAL_RISK - LAST_LOOK_RISK) * 4 / ((nth + 4) * (nth + 5));
}

void look__add(struct look *look, const struct change *change)
{
	double threshold = look->threshold;

	if (!change->known)
		return;
	if (threshold < 0)
		look->nr_open += change->low <= 0 && change->high >= 0 &&
				 fmax(-change->low, change->high) > NEGLIGIBLE;
	/* If any rise were enough, an early look would often take a small one for a regression. */
	else if (change->value > threshold && change->low > threshold / 2)
		look->nr_regressed++;
	else
		look->nr_open += change->high > threshold;
}
