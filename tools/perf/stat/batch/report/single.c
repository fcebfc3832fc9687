// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <math.h>
#include <string.h>
#include "stat/batch/report/column.h"
#include "stat/batch/report/diff-table.h"
#include "stat/batch/report/single.h"

struct single_runs {
	const struct diff_opts		*opts;
	const struct batch_input	*sides;
	/* Each line's part of TOTAL_RISK. */
	double				risk;
	struct diff_table		table;
};

static size_t find_column(const struct batch_input *input, const struct batch_column *like)
{
	return column_index__find(&input->by_name, input->reader.columns, like);
}

/* Puts the line's values into the side's scratch, and notes any gaps. Returns their number. */
static size_t load_values(const struct batch_input *side, struct comparison *it,
			  unsigned int divisors)
{
	const struct batch_group *group = batch_dataset__find(&side->dataset, it->label);
	size_t column = find_column(side, it->column);

	if (!group || column == side->dataset.nr_columns)
		return 0;
	it->has_gaps |= batch_input__nr_lost(side) +
			batch_input__nr_uncounted(side, group, column) >
			MAX_UNMEASURED * (double)group->series[column].nr_counted;
	return batch_dataset__values(&side->dataset, group, column, divisors);
}

static void estimate(const struct single_runs *runs, struct comparison *it, unsigned int divisors,
		     size_t *nr, struct estimate *estimates)
{
	for (int side = OLD; side < NR_SIDES; side++)
		nr[side] = load_values(&runs->sides[side], it, divisors);
	for (int side = OLD; side < NR_SIDES; side++)
		estimates[side] = values__estimate(runs->sides[side].dataset.scratch, nr[side],
						   runs->opts->statistic, min(nr[OLD], nr[NEW]));
}

/* Whether a count follows from what the program does, and not from the machine's state. */
static bool is_repeatable(const struct batch_column *column, const struct estimate *estimates)
{
	static const char * const events[] = { "instructions", "branches", "faults" };

	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		if (strstr(column->name, events[i]))
			return true;
	}
	return estimate__is_steady(&estimates[OLD]) && estimate__is_steady(&estimates[NEW]);
}

static void compare(struct single_runs *runs, const char *label, const struct batch_column *column)
{
	unsigned int divisors = runs->opts->per_item ? PER_ITEM : PER_BATCH;
	struct comparison it = { .label = label, .column = column };
	struct estimate estimates[NR_SIDES], normalized[NR_SIDES];
	size_t nr[NR_SIDES];

	estimate(runs, &it, divisors, it.nr, estimates);
	for (int side = OLD; side < NR_SIDES; side++) {
		it.nr_runs[side] = !!it.nr[side];
		it.values[side] = it.nr[side] ? estimates[side].value : NAN;
	}
	it.was_common = it.nr[OLD] >= 2 * statistic__values_needed(runs->opts->statistic);
	if (batch_column__is_time(column)) {
		estimate(runs, &it, divisors | PER_PROBE_NS, nr, normalized);
		it.change = estimates__time_change(estimates, normalized,
						   !strncmp(column->name, "task-clock", 10),
						   runs->risk);
	} else {
		it.change = estimates__change(estimates, runs->risk);
	}
	it.has_leeway = batch_column__is_time(column) || !is_repeatable(column, estimates);
	if (it.has_leeway) {
		it.looks_higher = it.change.low > 0;
		change__allow_for_runs(&it.change);
	}
	diff_table__add(&runs->table, &it);
}

static bool has_column(const struct batch_input *input, const struct batch_column *column)
{
	return find_column(input, column) < input->dataset.nr_columns;
}

/* The old file's events, then those that only the new one has. */
static void compare_label(struct single_runs *runs, const char *label)
{
	for (int side = OLD; side < NR_SIDES; side++) {
		const struct batch_reader *reader = &runs->sides[side].reader;

		for (size_t i = 0; i < reader->nr_columns; i++) {
			const struct batch_column *column = &reader->columns[i];

			if (column->is_shown &&
			    (side == OLD || !has_column(&runs->sides[OLD], column)))
				compare(runs, label, column);
		}
	}
}

/* Those that both files have. */
static double nr_lines(const struct batch_input *old, const struct batch_input *new)
{
	double nr_labels = 0, nr_columns = 0;

	for (size_t i = 0; i < old->dataset.nr_groups; i++)
		nr_labels += !!batch_dataset__find(&new->dataset, old->dataset.groups[i]->label);
	for (size_t i = 0; i < old->reader.nr_columns; i++)
		nr_columns += old->reader.columns[i].is_shown &&
			      has_column(new, &old->reader.columns[i]);
	return nr_labels * nr_columns;
}

enum diff_status single_runs__print(const struct diff_opts *opts,
				    const struct batch_input sides[NR_SIDES])
{
	struct single_runs runs = {
		.opts = opts, .sides = sides,
		.risk = TOTAL_RISK / fmax(nr_lines(&sides[OLD], &sides[NEW]), 1),
		.table.verdicts = { .opts = opts, .is_single = true },
		.table.title_width = max(sides[OLD].title_width, sides[NEW].title_width),
	};

	for (int side = OLD; side < NR_SIDES; side++) {
		const struct batch_dataset *dataset = &sides[side].dataset;

		for (size_t i = 0; i < dataset->nr_groups; i++) {
			const char *label = dataset->groups[i]->label;

			if (side == OLD || !batch_dataset__find(&sides[OLD].dataset, label))
				compare_label(&runs, label);
		}
	}
	return diff_table__finish(&runs.table);
}
