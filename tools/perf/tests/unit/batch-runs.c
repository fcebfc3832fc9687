// SPDX-License-Identifier: GPL-2.0
/* The error rates of perf batch compare's intervals and its rule to stop, on simulated machines. */
#include <linux/kernel.h>
#include <math.h>
#include "stat/batch/report/run-statistics.h"
#include "tests/unit/unit.h"

#define MAX_PAIRS	100
#define MAX_LINES	40
#define THRESHOLD	0.02

static double uniform(void)
{
	return (unit__random(1000000) + 0.5) / 1000000;
}

static double normal(void)
{
	return sqrt(-2 * log(uniform())) * cos(2 * M_PI * uniform());
}

struct machine {
	/* The standard deviation of a run's time by itself, and of the clock speed in a run. */
	double	jitter, clock;
	/* The chance that a run is hit by a delay that has no mean, and a typical one's size. */
	double	hits, delay;
	/* The chance at each run that a slow phase begins or ends, and how much slower it is. */
	double	switches, phase;
	/* Each run is slower than the last by this much, and every other one by that much. */
	double	trend, rhythm;
	/* If set, the value is a count that is 1 with this chance and else 0. */
	double	coin;
};

static const struct machine machines[] = {
	{ .jitter = 0.01 },
	{ .jitter = 0.005, .hits = 0.2, .delay = 0.05 },
	{ .jitter = 0.01, .switches = 0.05, .phase = 0.3 },
	{ .jitter = 0.005, .trend = 0.003, .rhythm = 0.02 },
	{ .jitter = 0.003, .clock = 0.1 },
	{ .jitter = 0.01, .clock = 0.02, .hits = 0.1, .delay = 0.05, .switches = 0.03,
	  .phase = 0.1 },
};

/* On these, 5% is too little to be found. */
static const struct machine wild_machines[] = {
	{ .jitter = 0.2 },
	{ .jitter = 0.001, .switches = 0.5, .phase = 0.5 },
	{ .hits = 1, .delay = 0.1 },
	{ .jitter = 0.001, .rhythm = 0.2 },
	{ .coin = 0.5 },
	{ .coin = 0.8 },
};

struct trial {
	const struct machine	*machine;
	/* The work of the new side's first line. All else has 1. */
	double			work;
	size_t			nr_lines, max_pairs;

	size_t			nr_pairs;
	int			first_side;
	bool			is_slow;
	struct run_value	values[MAX_LINES][NR_SIDES][MAX_PAIRS];
};

static void simulate_run(struct trial *trial, int side, size_t nth)
{
	const struct machine *machine = trial->machine;
	double slowness = exp(normal() * machine->clock);

	trial->is_slow ^= uniform() < machine->switches;
	for (size_t line = 0; line < trial->nr_lines; line++) {
		double time = side == NEW && !line ? trial->work : 1;

		time *= exp(normal() * machine->jitter) * (1 + machine->phase * trial->is_slow) *
			(1 + machine->trend * (double)nth + machine->rhythm * (double)(nth % 2));
		if (uniform() < machine->hits)
			time += machine->delay * (1 / uniform() - 1);
		trial->values[line][side][trial->nr_pairs] = (struct run_value){
			.exists = true,
			.plain = machine->coin ? uniform() < machine->coin : time * slowness,
			.normalized = machine->clock ? time : 0,
		};
	}
}

static void simulate_pair(struct trial *trial)
{
	int first = pair__first_side(trial->nr_pairs, trial->first_side, uniform() < 0.5);

	trial->first_side = first;
	simulate_run(trial, first, 2 * trial->nr_pairs);
	simulate_run(trial, !first, 2 * trial->nr_pairs + 1);
	trial->nr_pairs++;
}

static struct change change_of(struct trial *trial, size_t line, bool is_paired, double risk)
{
	struct run_series series = {
		.runs = { trial->values[line][OLD], trial->values[line][NEW] },
		.nr = { trial->nr_pairs, trial->nr_pairs }, .is_paired = is_paired,
		.is_time = !trial->machine->coin, .grain = !!trial->machine->coin,
	};
	double values[NR_SIDES];

	return run_series__change(&series, risk / (double)trial->nr_lines, values);
}

/* One perf batch compare. Returns whether it finds a regression. */
static bool fails(struct trial *trial)
{
	double last_risk = LAST_LOOK_RISK;
	struct looks looks = {};

	trial->nr_pairs = 0;
	while (trial->nr_pairs < trial->max_pairs) {
		struct look look = { .threshold = THRESHOLD };
		double risk;

		simulate_pair(trial);
		risk = looks__spend(&looks, trial->nr_pairs, trial->nr_lines);
		for (size_t line = 0; risk && line < trial->nr_lines; line++) {
			struct change change = change_of(trial, line, true, risk);

			look__add(&look, &change);
		}
		if (risk && look__decides(&look)) {
			last_risk = risk;
			break;
		}
	}
	for (size_t line = 0; line < trial->nr_lines; line++) {
		struct change change = change_of(trial, line, true, last_risk);

		if (change.low > 0 && change.value > THRESHOLD)
			return true;
	}
	return false;
}

/* The share of the trials that fail. */
static double rate(const struct machine *machine, double work, size_t nr_lines, size_t max_pairs,
		   int nr_trials)
{
	static struct trial trial;
	int nr_failed = 0;

	trial = (struct trial){
		.machine = machine, .work = work, .nr_lines = nr_lines, .max_pairs = max_pairs,
	};
	for (int i = 0; i < nr_trials; i++)
		nr_failed += fails(&trial);
	return (double)nr_failed / nr_trials;
}

UNIT_TEST(student_matches_the_tables)
{
	static const struct {
		double	risk;
		size_t	degrees;
		double	t;
	} table[] = {
		{ 0.01, 1, 63.657 }, { 0.01, 2, 9.925 }, { 0.01, 4, 4.604 }, { 0.01, 19, 2.861 },
		{ 0.05, 7, 2.365 }, { 0.001, 3, 12.924 }, { 0.001, 60, 3.460 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(table); i++)
		CHECK(fabs(student__quantile(table[i].risk, table[i].degrees) / table[i].t - 1) <
		      0.001);
	/* With 2 degrees, the risk is 1 / t^2 far out. */
	CHECK(fabs(student__quantile(1 / 1e10, 2) / 1e5 - 1) < 0.001);
}

UNIT_TEST(looks_stay_within_the_risk)
{
	struct looks looks = {};
	double spent = LAST_LOOK_RISK;

	for (size_t nr_pairs = 1; nr_pairs <= MAX_RUNS; nr_pairs++)
		spent += looks__spend(&looks, nr_pairs, 1);
	CHECK(spent <= TOTAL_RISK && spent > 0.9 * TOTAL_RISK);
}

UNIT_TEST(compare_passes_like_and_fails_slower)
{
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		CHECK(rate(&machines[i], 1, 1, MAX_PAIRS, 500) <= 0.01);
		CHECK(rate(&machines[i], 1.01, 1, MAX_PAIRS, 200) <= 0.05);
		CHECK(rate(&machines[i], 1.05, 1, MAX_PAIRS, 200) >= 0.95);
	}
}

UNIT_TEST(compare_is_not_fooled_by_wild_noise)
{
	for (size_t i = 0; i < ARRAY_SIZE(wild_machines); i++) {
		CHECK(rate(&wild_machines[i], 1, 1, MAX_PAIRS, 500) <= 0.01);
		CHECK(rate(&wild_machines[i], 1, 1, 6, 2000) <= 0.01);
	}
}

UNIT_TEST(many_lines_add_no_false_alarms)
{
	static const struct machine noisy = { .jitter = 0.1, .hits = 0.2, .delay = 0.2 };

	CHECK(rate(&noisy, 1, MAX_LINES, 20, 300) <= 0.01);
	CHECK(rate(&machines[1], 1.05, MAX_LINES, 60, 20) >= 0.95);
}

/* With a fixed number of runs, as pairs or as the files of perf batch diff. */
UNIT_TEST(intervals_of_runs_cover_the_change)
{
	static const struct machine noisy = { .jitter = 0.05, .hits = 0.1, .delay = 0.05 };
	static const size_t lengths[] = { 2, 3, 5, 8, 10, 30 };
	static struct trial trial = { .machine = &noisy, .work = 1.05, .nr_lines = 1 };
	int nr_missed[2] = {}, nr_trials = 0;

	for (; nr_trials < 6000; nr_trials++) {
		for (trial.nr_pairs = 0; trial.nr_pairs < lengths[nr_trials % ARRAY_SIZE(lengths)];)
			simulate_pair(&trial);
		for (int paired = 0; paired < 2; paired++) {
			struct change change = change_of(&trial, 0, paired, TOTAL_RISK);

			CHECK(change.known);
			nr_missed[paired] += change.low > 0.05 || change.high < 0.05;
		}
	}
	/* Intervals that never miss would be wider than they say. */
	for (int paired = 0; paired < 2; paired++)
		CHECK(nr_missed[paired] > nr_trials / 500 && nr_missed[paired] < nr_trials / 75);
}

/* If the new program slows the CPU's clock, it is slower all the same. */
UNIT_TEST(a_slower_clock_of_one_side_is_a_change)
{
	static const struct machine machine = { .jitter = 0.001, .clock = 0.02 };
	static struct trial trial = { .machine = &machine, .work = 1, .nr_lines = 1 };

	while (trial.nr_pairs < 20) {
		simulate_pair(&trial);
		trial.values[0][NEW][trial.nr_pairs - 1].plain *= 1.1;
	}
	CHECK(change_of(&trial, 0, true, TOTAL_RISK).low > 0.05);
}
