// SPDX-License-Identifier: GPL-2.0
/* perf batch diff. */
#include <linux/kernel.h>
#include <math.h>
#include <string.h>
#include "common/line-writer.h"
#include "stat/batch/report/column.h"
#include "stat/batch/report/report.h"
#include "stat/batch/report/statistics.h"

/* The share of a line's batches that may lack a count, for the line to pass a threshold. */
#define MAX_UNMEASURED 0.01

enum { OLD, NEW, NR_SIDES };

struct side {
	struct batch_input	input;
	struct batch_dataset	dataset;
};

struct diff {
	const struct diff_opts	*opts;
	struct side		sides[NR_SIDES];
	struct line_writer	out;
	int			name_width;
	unsigned int		nr_judged, nr_unjudged, nr_missing, nr_unclear, nr_regressed;
	/* The lines that fail the threshold for want of batches, and of measured ones. */
	unsigned int		nr_too_few, nr_unmeasured;
};

/* One event of one label. */
struct comparison {
	const struct batch_group	*group;
	const struct batch_column	*column;
	/* With no batches, a side has no estimate. */
	size_t				nr[NR_SIDES];
	struct estimate			estimates[NR_SIDES];
	struct change			change;
	/* In either file, too many of its batches may have no count. */
	bool				has_gaps;
	const char			*verdict;
};

static bool is_for_people(const struct diff *diff)
{
	return !diff->opts->view.json && !diff->opts->view.separator;
}

static bool is_over_threshold(const struct diff *diff, const struct comparison *it)
{
	return diff->opts->threshold >= 0 && it->change.value > diff->opts->threshold;
}

static const char *cannot_judge(struct diff *diff, const struct comparison *it)
{
	diff->nr_unjudged++;
	diff->nr_missing += it->nr[OLD] && !it->nr[NEW];
	if (!it->nr[NEW])
		return it->nr[OLD] ? "only in old" : "no values";
	if (!it->nr[OLD])
		return "only in new";
	/* A label that is always rare passes, as long as it looks no dearer. */
	diff->nr_too_few += is_over_threshold(diff, it) ||
			  it->nr[OLD] >= 2 * statistic__values_needed(diff->opts->statistic);
	return "too few batches";
}

static const char *judge(struct diff *diff, const struct comparison *it)
{
	if (!it->nr[OLD] || !it->nr[NEW] || !it->change.known) {
		diff->nr_unmeasured += it->nr[OLD] && it->nr[NEW] && it->has_gaps;
		return cannot_judge(diff, it);
	}
	diff->nr_judged++;
	if (it->change.low > 0 && is_over_threshold(diff, it)) {
		diff->nr_regressed++;
		return "regression";
	}
	if (diff->opts->threshold >= 0 && it->has_gaps) {
		diff->nr_unmeasured++;
		return "too many unmeasured";
	}
	if (is_over_threshold(diff, it)) {
		diff->nr_unclear++;
		return "unclear";
	}
	return it->change.low > 0 ? "higher" : it->change.high < 0 ? "lower" : "same";
}

static struct value_text percent(double fraction, bool known)
{
	struct value_text text = { "-" };

	if (known)
		snprintf(text.s, sizeof(text.s), "%+.1f%%", fraction * 100);
	return text;
}

static void print_for_people(const struct diff *diff, const struct comparison *it)
{
	const struct change *change = &it->change;
	char title[256];

	printf("  %-*s", diff->name_width, batch_column__title(it->column, title, sizeof(title)));
	for (int side = OLD; side < NR_SIDES; side++) {
		struct value_text value = batch_column__rounded(it->column,
								it->estimates[side].value);

		printf(" %10s", it->nr[side] ? value.s : "-");
	}
	printf(" %8s %8s .. %-8s %s%s\n", percent(change->value, it->nr[OLD] && it->nr[NEW]).s,
	       percent(change->low, change->known).s, percent(change->high, change->known).s,
	       it->verdict, change->at_equal_speed ? " (at equal CPU speed)" : "");
}

static void put_value(struct line_writer *out, const char *name,
		      const struct batch_column *column, double value, bool known)
{
	line_writer__number(out, name,
			    known && isfinite(value) ? batch_column__exact(column, value).s : NULL);
}

static void print_for_programs(struct line_writer *out, const struct comparison *it)
{
	static const struct batch_column plain = { .scale = 1 }, percentage = { .scale = 100 };

	line_writer__text(out, "label", it->group->label);
	line_writer__text(out, "event", it->column->name);
	line_writer__text(out, "unit", it->column->unit);
	put_value(out, "old_count", &plain, (double)it->nr[OLD], true);
	put_value(out, "new_count", &plain, (double)it->nr[NEW], true);
	put_value(out, "old", it->column, it->estimates[OLD].value, it->nr[OLD]);
	put_value(out, "new", it->column, it->estimates[NEW].value, it->nr[NEW]);
	put_value(out, "change", &percentage, it->change.value, it->nr[OLD] && it->nr[NEW]);
	put_value(out, "low", &percentage, it->change.low, it->change.known);
	put_value(out, "high", &percentage, it->change.high, it->change.known);
	line_writer__number(out, "at_equal_speed", it->change.at_equal_speed ? "true" : "false");
	line_writer__text(out, "verdict", it->verdict);
	line_writer__end(out);
}

/* nr_columns if it has none. */
static size_t find_column(const struct batch_reader *reader, const struct batch_column *like)
{
	size_t i = 0;

	while (i < reader->nr_columns && (strcmp(reader->columns[i].name, like->name) ||
					  reader->columns[i].scale != like->scale))
		i++;
	return i;
}

static size_t load_values(const struct side *side, const struct comparison *it,
			  unsigned int divisors)
{
	const struct batch_group *group = batch_dataset__find(&side->dataset, it->group->label);
	size_t index = find_column(&side->input.reader, it->column);

	return group && index < side->dataset.nr_columns ?
	       batch_dataset__values(&side->dataset, group, index, divisors) : 0;
}

/* A batch that perf never got has no label, so any line may be the one that lacks it. */
static double nr_lost(const struct side *side)
{
	const u64 *nr = side->input.reader.losses.nr;

	if (nr[BATCH_LOSS__OTHER_VERSION])
		return INFINITY;
	return (double)nr[BATCH_LOSS__FULL] + (double)nr[BATCH_LOSS__NO_EVENTS] +
	       (double)nr[BATCH_LOSS__LABEL] + (double)nr[BATCH_LOSS__HALF_WRITTEN] +
	       (double)nr[BATCH_LOSS__DAMAGED];
}

static bool has_gaps(const struct side *side, const struct comparison *it)
{
	const struct batch_group *group = batch_dataset__find(&side->dataset, it->group->label);
	const struct batch_reader *reader = &side->input.reader;
	size_t index = find_column(reader, it->column);
	u64 nr_counted, nr_open, nr_without;

	if (!group || index == reader->nr_columns)
		return false;
	nr_counted = group->series[index].nr_counted;
	nr_open = group->nr_incomplete + reader->losses.nr[BATCH_LOSS__NEVER_ENDED];
	nr_without = batch_dataset__abandoned(&side->dataset, nr_open) + group->nr - nr_counted;
	return nr_lost(side) + (double)nr_without > MAX_UNMEASURED * (double)nr_counted;
}

static void estimate(const struct diff *diff, const struct comparison *it, unsigned int divisors,
		     size_t *nr, struct estimate *estimates)
{
	for (int side = OLD; side < NR_SIDES; side++)
		nr[side] = load_values(&diff->sides[side], it, divisors);
	for (int side = OLD; side < NR_SIDES; side++)
		estimates[side] = values__estimate(diff->sides[side].dataset.scratch, nr[side],
						   diff->opts->statistic, min(nr[OLD], nr[NEW]));
}

static void compare(struct diff *diff, const struct batch_group *group,
		    const struct batch_column *column)
{
	unsigned int divisors = diff->opts->per_item ? PER_ITEM : PER_BATCH;
	struct comparison it = { .group = group, .column = column };

	estimate(diff, &it, divisors, it.nr, it.estimates);
	if (batch_column__is_time(column)) {
		struct estimate normalized[NR_SIDES];
		size_t nr[NR_SIDES];

		estimate(diff, &it, divisors | PER_PROBE_NS, nr, normalized);
		it.change = estimates__time_change(it.estimates, normalized,
						   !strncmp(column->name, "task-clock", 10));
	} else {
		it.change = estimates__change(it.estimates);
	}
	it.has_gaps = has_gaps(&diff->sides[OLD], &it) || has_gaps(&diff->sides[NEW], &it);
	it.verdict = judge(diff, &it);
	if (is_for_people(diff))
		print_for_people(diff, &it);
	else
		print_for_programs(&diff->out, &it);
}

static void compare_group(struct diff *diff, const struct batch_group *group)
{
	const struct batch_reader *old = &diff->sides[OLD].input.reader;

	if (is_for_people(diff))
		printf("\n%s:\n  %-*s %10s %10s %8s %17s\n", batch_group__title(group),
		       diff->name_width, "event", "old", "new", "change", "99% interval");
	for (int side = OLD; side < NR_SIDES; side++) {
		const struct batch_reader *reader = &diff->sides[side].input.reader;

		for (size_t i = 0; i < reader->nr_columns; i++) {
			const struct batch_column *column = &reader->columns[i];

			if (batch_view__shows(&diff->opts->view, column) &&
			    (side == OLD || find_column(old, column) == old->nr_columns))
				compare(diff, group, column);
		}
	}
}

static void compare_all(struct diff *diff)
{
	const struct batch_dataset *old = &diff->sides[OLD].dataset;
	const struct diff_opts *opts = diff->opts;

	if (is_for_people(diff)) {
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
				compare_group(diff, group);
		}
	}
	fflush(stdout);
}

static bool load(struct diff *diff, struct side *side, const char *path)
{
	const struct batch_view *view = &diff->opts->view;
	struct batch_reader *reader = &side->input.reader;
	char title[256];

	if (!batch_input__open(&side->input, path) ||
	    (view->events && !batch_input__has_columns(&side->input, view->events)))
		return false;
	side->dataset.label = view->label;
	side->dataset.stops_at_limit = true;
	if (!batch_dataset__load(&side->dataset, reader)) {
		batch__complain("'%s' does not fit in memory; --label needs less", path);
		return false;
	}
	if (batch_dataset__is_pooled(&side->dataset)) {
		batch__complain("'%s' has over %d labels; --label compares one", path, MAX_LABELS);
		return false;
	}
	for (size_t i = 0; i < reader->nr_columns; i++) {
		int len = strlen(batch_column__title(&reader->columns[i], title, sizeof(title)));

		diff->name_width = max(diff->name_width, len);
	}
	return batch_input__conclude(&side->input);
}

/* False, with the causes, if the files are no ground for passing the threshold. */
static bool has_enough_data(const struct diff *diff)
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

static enum diff_status conclude(const struct diff *diff)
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
	struct diff diff = { .opts = opts, .out.separator = opts->view.separator };
	enum diff_status status = DIFF__FAILED;

	if (load(&diff, &diff.sides[OLD], old_path) && load(&diff, &diff.sides[NEW], new_path)) {
		compare_all(&diff);
		status = conclude(&diff);
	}
	for (int side = OLD; side < NR_SIDES; side++) {
		batch_dataset__exit(&diff.sides[side].dataset);
		batch_input__close(&diff.sides[side].input);
	}
	line_writer__exit(&diff.out);
	return status;
}
