// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/string.h>
#include <math.h>
#include "common/array.h"
#include "common/hash.h"
#include "stat/batch/report/column.h"
#include "stat/batch/report/diff-table.h"
#include "stat/batch/report/runs.h"

/* So few runs can leave even a gross change undecided, which must not pass. */
#define FEW_RUNS	6
#define GROSS_CHANGE	0.5

struct run_line {
	struct run_series	series;
	size_t			sizes[NR_SIDES], nr_values[NR_SIDES], nr_runs[NR_SIDES];
	double			nr_counted[NR_SIDES], nr_uncounted[NR_SIDES];
};

struct run_label {
	char		name[LABEL_MAX + 1];
	/* By the index of the column. */
	struct run_line	*lines;
	size_t		size;
};

void batch_runs__init(struct batch_runs *runs, const struct diff_opts *opts, bool is_paired)
{
	*runs = (struct batch_runs){ .opts = opts, .is_paired = is_paired };
	textmap__init(&runs->by_label);
}

void batch_runs__exit(struct batch_runs *runs)
{
	for (size_t i = 0; i < runs->nr_labels; i++) {
		struct run_label *label = runs->labels[i];

		for (size_t column = 0; column < label->size; column++) {
			free(label->lines[column].series.runs[OLD]);
			free(label->lines[column].series.runs[NEW]);
		}
		free(label->lines);
		free(label);
	}
	for (size_t i = 0; i < runs->nr_columns; i++) {
		free(runs->columns[i].name);
		free(runs->columns[i].unit);
	}
	free(runs->labels);
	free(runs->columns);
	hashmap__clear(&runs->by_label);
	hash_index__clear(&runs->by_name);
}

/* Stores the index of the column that is like @like, which is added if need be. */
static bool find_column(struct batch_runs *runs, const struct batch_column *like, size_t *index)
{
	struct batch_column *column;

	*index = column_index__find(&runs->by_name, runs->columns, like);
	if (*index < runs->nr_columns)
		return true;
	if (!array__make_room(&runs->columns, &runs->columns_size, runs->nr_columns))
		return false;
	column = &runs->columns[runs->nr_columns++];
	*column = (struct batch_column){
		.name = strdup(like->name), .unit = strdup(like->unit), .scale = like->scale,
	};
	return column->name && column->unit && column_index__add(&runs->by_name, runs->columns);
}

static struct run_label *find_label(struct batch_runs *runs, const char *name)
{
	struct run_label *label = idmap__find(&runs->by_label, (long)name);

	if (label || runs->nr_labels == MAX_LABELS ||
	    !array__make_room(&runs->labels, &runs->labels_size, runs->nr_labels))
		return label;
	label = calloc(1, sizeof(*label));
	if (!label)
		return NULL;
	strlcpy(label->name, name, sizeof(label->name));
	runs->labels[runs->nr_labels++] = label;
	return hashmap__add(&runs->by_label, label->name, label) ? NULL : label;
}

/* How far the statistic of @nr values moves if one of the counts grows by 1. */
static double grain_of(const struct diff_opts *opts, const struct batch_group *group, size_t nr)
{
	return (opts->per_item ? (double)group->nr / group->nr_items : 1) /
	       (opts->statistic == STATISTIC_MEAN ? (double)nr : 1);
}

static bool add_to_line(struct batch_runs *runs, struct run_line *line, int side,
			const struct batch_input *input, const struct batch_group *group,
			size_t column)
{
	const struct batch_dataset *dataset = &input->dataset;
	const struct diff_opts *opts = runs->opts;
	unsigned int divisors = opts->per_item ? PER_ITEM : PER_BATCH;
	size_t nr = batch_dataset__values(dataset, group, column, divisors), run = runs->nr[side];
	struct run_series *series = &line->series;
	struct estimate estimate;
	struct run_value *value;

	line->nr_counted[side] += (double)group->series[column].nr_counted;
	line->nr_uncounted[side] += batch_input__nr_uncounted(input, group, column);
	if (!nr)
		return true;
	if (!array__make_room(&series->runs[side], &line->sizes[side], run))
		return false;
	runs->nr_lines += !line->nr_runs[side] && line->nr_runs[!side];
	line->nr_runs[side]++;
	line->nr_values[side] += nr;

	estimate = values__estimate(dataset->scratch, nr, opts->statistic, nr);
	series->nr[side] = run + 1;
	series->is_paired = runs->is_paired;
	series->is_time = batch_column__is_time(&input->reader.columns[column]);
	value = &series->runs[side][run];
	*value = (struct run_value){ .exists = true, .plain = estimate.value };
	if (series->is_time) {
		nr = batch_dataset__values(dataset, group, column, divisors | PER_PROBE_NS);
		value->normalized = nr ? values__statistic(dataset->scratch, nr, opts->statistic) :
					 0;
	} else if (!estimate__is_steady(&estimate)) {
		series->grain = fmax(series->grain, grain_of(opts, group, nr));
	}
	return true;
}

static bool add_column(struct batch_runs *runs, int side, const struct batch_input *input,
		       size_t column)
{
	size_t index;

	if (!find_column(runs, &input->reader.columns[column], &index))
		return false;
	for (size_t i = 0; i < input->dataset.nr_groups; i++) {
		const struct batch_group *group = input->dataset.groups[i];
		struct run_label *label = find_label(runs, group->label);

		if (!label || !array__make_room(&label->lines, &label->size, index) ||
		    !add_to_line(runs, &label->lines[index], side, input, group, column))
			return false;
	}
	return true;
}

bool batch_runs__add(struct batch_runs *runs, int side, const struct batch_input *input)
{
	for (size_t i = 0; i < input->reader.nr_columns; i++) {
		if (input->reader.columns[i].is_shown && !add_column(runs, side, input, i)) {
			batch__complain("the runs have over %d labels, or do not fit in memory; %s",
					MAX_LABELS, "--label compares one");
			return false;
		}
	}
	runs->nr[side]++;
	runs->nr_lost[side] += batch_input__nr_lost(input);
	runs->title_width = max(runs->title_width, input->title_width);
	return true;
}

/* The lines are numbered through all labels. */
static struct comparison compare(const struct batch_runs *runs, size_t number, double risk)
{
	static const struct run_line none;
	const struct run_label *label = runs->labels[number / runs->nr_columns];
	size_t column = number % runs->nr_columns;
	const struct run_line *line = column < label->size ? &label->lines[column] : &none;
	struct comparison it = {
		.label = label->name, .column = &runs->columns[column],
		.was_common = line->nr_runs[OLD] == runs->nr[OLD],
	};

	it.change = run_series__change(&line->series, risk / fmax((double)runs->nr_lines, 1),
				       it.values);
	if (it.was_common && 2 * line->nr_runs[NEW] < runs->nr[NEW])
		it.change.known = false;
	it.looks_higher = min(runs->nr[OLD], runs->nr[NEW]) < FEW_RUNS &&
			  it.change.value > GROSS_CHANGE;
	for (int side = OLD; side < NR_SIDES; side++) {
		it.nr[side] = line->nr_values[side];
		it.nr_runs[side] = line->nr_runs[side];
		it.has_gaps |= runs->nr_lost[side] + line->nr_uncounted[side] >
			       MAX_UNMEASURED * line->nr_counted[side];
	}
	return it;
}

struct look batch_runs__look(const struct batch_runs *runs, double risk)
{
	struct look look = { .threshold = runs->opts->threshold };

	for (size_t i = 0; i < runs->nr_labels * runs->nr_columns; i++) {
		struct comparison it = compare(runs, i, risk);

		look__add(&look, &it.change);
	}
	return look;
}

enum diff_status batch_runs__print(const struct batch_runs *runs, double risk)
{
	struct diff_table table = { .verdicts.opts = runs->opts, .title_width = runs->title_width };

	for (size_t i = 0; i < runs->nr_labels * runs->nr_columns; i++) {
		struct comparison it = compare(runs, i, risk);

		diff_table__add(&table, &it);
	}
	return diff_table__finish(&table);
}
