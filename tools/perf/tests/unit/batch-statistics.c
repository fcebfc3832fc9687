// SPDX-License-Identifier: GPL-2.0
/* Percentiles against sorting, and perf batch diff's intervals against simulated machines. */
#include <linux/kernel.h>
#include <math.h>
#include <stdlib.h>
#include "stat/batch/report/statistics.h"
#include "tests/unit/unit.h"

#define NR_BATCHES	2000
#define NR_PAIRS	200

static int ascending(const void *a, const void *b)
{
	const double *x = a, *y = b;

	return (*x > *y) - (*x < *y);
}

UNIT_TEST(percentiles_match_sorting)
{
	for (int round = 0; round < 2000; round++) {
		size_t nr = 1 + unit__random(300);
		unsigned int rank = 1 + unit__random(100), range = 1 + unit__random(round + 1);
		double values[300], sorted[300];

		for (size_t i = 0; i < nr; i++)
			values[i] = round % 5 ? unit__random(range) : (double)i;
		memcpy(sorted, values, nr * sizeof(*values));
		qsort(sorted, nr, sizeof(*sorted), ascending);
		CHECK(values__statistic(values, nr, rank) ==
		      sorted[(size_t)ceil((double)(nr * rank) / 100) - 1]);
	}
}

static double normal(void)
{
	double sum = -6;

	for (int i = 0; i < 12; i++)
		sum += unit__random(10000) / 10000.0;
	return sum;
}

struct machine {
	/* Standard deviations: of one batch, and of the clock speed, which changes slowly. */
	double	jitter, drift;
	/* How much of a batch is computing, and so follows the speed. */
	double	computing;
	/* The program has a slow second half, and is sometimes preempted. */
	bool	uneven;
};

static void simulate(const struct machine *machine, double work, struct estimate *plain,
		     struct estimate *normalized)
{
	double times[NR_BATCHES], per_probe[NR_BATCHES], slowness = normal() * machine->drift;

	for (int i = 0; i < NR_BATCHES; i++) {
		slowness = slowness * 0.9995 + normal() * machine->drift * 0.0316;
		times[i] = work * exp(normal() * machine->jitter + slowness * machine->computing);
		if (machine->uneven)
			times[i] *= (i > NR_BATCHES * 0.7 ? 3 : 1) * (unit__random(50) ? 1 : 100);
		per_probe[i] = times[i] / exp(slowness + normal() * 0.005);
	}
	*plain = values__estimate(times, NR_BATCHES, 50, NR_BATCHES);
	*normalized = values__estimate(per_probe, NR_BATCHES, 50, NR_BATCHES);
}

/* In percent of the pairs of runs. */
static void check_rates(struct machine machine, int most_false, int least_found)
{
	int nr_false = 0, nr_found = 0, nr_covered = 0;

	for (int i = 0; i < NR_PAIRS; i++) {
		struct estimate plain[2], normalized[2];
		struct change change;

		simulate(&machine, 100, &plain[0], &normalized[0]);
		simulate(&machine, 100, &plain[1], &normalized[1]);
		change = estimates__time_change(plain, normalized, machine.computing >= 0.5,
						TOTAL_RISK);
		nr_false += change.low > 0 || change.high < 0;

		simulate(&machine, 105, &plain[1], &normalized[1]);
		change = estimates__time_change(plain, normalized, machine.computing >= 0.5,
						TOTAL_RISK);
		nr_found += change.low > 0;
		nr_covered += change.low <= 0.05 && change.high >= 0.05;
	}
	CHECK(nr_false * 100 <= most_false * NR_PAIRS);
	CHECK(nr_found * 100 >= least_found * NR_PAIRS);
	CHECK(nr_covered * 100 >= (100 - most_false) * NR_PAIRS);
}

UNIT_TEST(diff_on_steady_machines)
{
	check_rates((struct machine){ .jitter = 0.1 }, 2, 95);
	check_rates((struct machine){ .jitter = 0.03, .uneven = true }, 2, 95);
}

UNIT_TEST(diff_on_drifting_machines)
{
	check_rates((struct machine){ .jitter = 0.02, .drift = 0.02, .computing = 1 }, 2, 95);
	check_rates((struct machine){ .jitter = 0.02, .drift = 0.02, .computing = 0 }, 2, 95);
	check_rates((struct machine){ .jitter = 0.02, .drift = 0.02, .computing = 0.5 }, 5, 75);
}

UNIT_TEST(diff_finds_uneven_changes)
{
	for (int shape = 0; shape < 3; shape++) {
		double old[NR_BATCHES], new[NR_BATCHES];
		unsigned int statistic = shape ? STATISTIC_MEAN : 50;
		struct estimate runs[2], none[2] = {};

		/* A leak, a step and a burst. */
		for (int i = 0; i < NR_BATCHES; i++) {
			old[i] = 10;
			new[i] = 10 + (shape == 0 ? i * 0.05 : shape == 1 ? 20 * (i > 1000) :
					500 * (i > 1000 && i < 1060));
		}
		runs[0] = values__estimate(old, NR_BATCHES, statistic, NR_BATCHES);
		runs[1] = values__estimate(new, NR_BATCHES, statistic, NR_BATCHES);
		CHECK(estimates__change(runs, TOTAL_RISK).low > 0.5);
		CHECK(estimates__time_change(runs, none, true, TOTAL_RISK).low > 0.5);
	}
}
