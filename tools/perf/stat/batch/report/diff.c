// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <math.h>
#include "stat/batch/report/column.h"
#include "stat/batch/report/diff.h"

struct diff_printer {
	struct batch_diff	diff;
	bool			for_people;
	int			title_width;
	struct line_writer	out;
};

static struct value_text percent(double fraction, bool known)
{
	struct value_text text = { "-" };

	if (known)
		snprintf(text.s, sizeof(text.s), "%+.1f%%", fraction * 100);
	return text;
}

static double value_of(const struct comparison *it, int side)
{
	return it->nr[side] ? it->estimates[side].value : NAN;
}

static void print_for_people(int title_width, const struct comparison *it)
{
	const struct change *change = &it->change;
	char title[256];

	printf("  %-*s", title_width, batch_column__title(it->column, title, sizeof(title)));
	for (int side = OLD; side < NR_SIDES; side++)
		printf(" %10s", batch_column__rounded(it->column, value_of(it, side)).s);
	printf(" %8s %8s .. %-8s %s%s\n", percent(change->value, it->nr[OLD] && it->nr[NEW]).s,
	       percent(change->low, change->known).s, percent(change->high, change->known).s,
	       it->verdict, change->at_equal_speed ? " (at equal CPU speed)" : "");
}

static void print_for_programs(struct line_writer *out, const struct comparison *it)
{
	static const struct batch_column percentage = { .scale = 100 };
	const struct change *change = &it->change;

	line_writer__text(out, "label", it->group->label);
	line_writer__text(out, "event", it->column->name);
	line_writer__text(out, "unit", it->column->unit);
	batch_column__put(NULL, (double)it->nr[OLD], out, "old_count");
	batch_column__put(NULL, (double)it->nr[NEW], out, "new_count");
	batch_column__put(it->column, value_of(it, OLD), out, "old");
	batch_column__put(it->column, value_of(it, NEW), out, "new");
	batch_column__put(&percentage, it->nr[OLD] && it->nr[NEW] ? change->value : NAN, out,
			  "change");
	batch_column__put(&percentage, change->known ? change->low : NAN, out, "low");
	batch_column__put(&percentage, change->known ? change->high : NAN, out, "high");
	line_writer__number(out, "at_equal_speed", change->at_equal_speed ? "true" : "false");
	line_writer__text(out, "verdict", it->verdict);
	line_writer__end(out);
}

/* The old file's events, then those that only the new one has. */
static void compare_group(struct diff_printer *printer, const struct batch_group *group)
{
	struct batch_diff *diff = &printer->diff;
	const struct batch_input *old = &diff->sides[OLD];

	if (printer->for_people)
		printf("\n%s:\n  %-*s %10s %10s %8s %17s\n", batch_group__title(group),
		       printer->title_width, "event", "old", "new", "change", "99% interval");
	for (int side = OLD; side < NR_SIDES; side++) {
		const struct batch_reader *reader = &diff->sides[side].reader;

		for (size_t i = 0; i < reader->nr_columns; i++) {
			const struct batch_column *column = &reader->columns[i];
			struct comparison it;

			if (!column->is_shown ||
			    (side == NEW &&
			     batch_input__find_column(old, column) < old->dataset.nr_columns))
				continue;
			it = batch_diff__compare(diff, group, column);
			if (printer->for_people)
				print_for_people(printer->title_width, &it);
			else
				print_for_programs(&printer->out, &it);
		}
	}
}

static void compare_all(struct diff_printer *printer)
{
	const struct batch_diff *diff = &printer->diff;
	const struct batch_dataset *old = &diff->sides[OLD].dataset;
	const struct diff_opts *opts = diff->opts;

	if (printer->for_people) {
		if (opts->statistic == STATISTIC_MEAN)
			printf("# The mean");
		else
			printf("# p%u", opts->statistic);
		printf(" of the batches%s\n", opts->per_item ? ", per item" : "");
	}
	for (int side = OLD; side < NR_SIDES; side++) {
		const struct batch_dataset *dataset = &diff->sides[side].dataset;

		for (size_t i = 0; i < dataset->nr_groups; i++) {
			const struct batch_group *group = dataset->groups[i];

			if (side == OLD || !batch_dataset__find(old, group->label))
				compare_group(printer, group);
		}
	}
	fflush(stdout);
}

static bool load(struct diff_printer *printer, struct batch_input *side, const char *path)
{
	if (!batch_input__open(side, path, &printer->diff.opts->view))
		return false;
	side->dataset.stops_at_limit = true;
	if (!batch_dataset__load(&side->dataset, &side->reader)) {
		batch__complain("'%s' does not fit in memory; --label needs less", path);
		return false;
	}
	if (batch_dataset__is_pooled(&side->dataset)) {
		batch__complain("'%s' has over %d labels; --label compares one", path, MAX_LABELS);
		return false;
	}
	printer->title_width = max(printer->title_width, side->title_width);
	return batch_input__conclude(side);
}

/* Returns false, and prints why, if the files hold too little to pass the threshold. */
static bool has_enough_data(const struct batch_diff *diff)
{
	if (diff->nr_missing)
		batch__complain("the new file lacks labels or events of the old; see -l and -e");
	if (diff->nr_too_few)
		batch__complain("to pass, a label needs %zu complete batches in each file",
				statistic__values_needed(diff->opts->statistic));
	if (diff->nr_unmeasured)
		batch__complain("to pass, at most %g%% of a label's batches may be %s",
				MAX_UNMEASURED * 100, "lost, abandoned or not counted");
	return !diff->nr_missing && !diff->nr_too_few && !diff->nr_unmeasured;
}

static enum diff_status conclude(const struct batch_diff *diff)
{
	double threshold = diff->opts->threshold;

	if (!diff->nr_judged) {
		batch__complain("nothing could be compared");
		batch__complain("each file needs at least %zu complete batches%s of one label",
				statistic__values_needed(diff->opts->statistic),
				diff->opts->per_item ? " with items" : "");
		return DIFF__FAILED;
	}
	if (threshold < 0)
		return DIFF__PASSED;
	if (diff->nr_unjudged || diff->nr_unclear)
		batch__complain("%u of %u lines could not be held to the threshold",
				diff->nr_unjudged + diff->nr_unclear,
				diff->nr_judged + diff->nr_unjudged);
	if (diff->nr_regressed) {
		batch__complain("%u regression%s of more than %g%%", diff->nr_regressed,
				diff->nr_regressed == 1 ? "" : "s", threshold * 100);
		return DIFF__REGRESSED;
	}
	return has_enough_data(diff) ? DIFF__PASSED : DIFF__FAILED;
}

enum diff_status batch__diff(const struct diff_opts *opts, const char *old_path,
			     const char *new_path)
{
	struct diff_printer printer = {
		.diff.opts = opts, .out.separator = opts->view.separator,
		.for_people = !opts->view.json && !opts->view.separator,
	};
	struct batch_input *sides = printer.diff.sides;
	enum diff_status status = DIFF__FAILED;

	if (load(&printer, &sides[OLD], old_path) && load(&printer, &sides[NEW], new_path)) {
		compare_all(&printer);
		status = conclude(&printer.diff);
	}
	for (int side = OLD; side < NR_SIDES; side++)
		batch_input__close(&sides[side]);
	line_writer__exit(&printer.out);
	return status;
}
