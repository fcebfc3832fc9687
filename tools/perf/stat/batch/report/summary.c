// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <linux/kernel.h>
#include <math.h>
#include <string.h>
#include "common/units.h"
#include "stat/batch/report/histogram.h"
#include "stat/batch/report/statistics.h"
#include "stat/batch/report/summary.h"
#include "stat/batch/report/time-of-day.h"
#include "stat/batch/report/tree.h"

static const struct {
	const char	*name;
	unsigned int	statistic;
} statistics[] = {
	{ "mean", STATISTIC_MEAN }, { "p50", 50 }, { "p90", 90 }, { "p99", 99 }, { "max", 100 },
};

/* Each is NAN if the column has no values. */
struct column_stats {
	double	of[ARRAY_SIZE(statistics)], per_item;
};

static struct column_stats stats_of(const struct batch_dataset *dataset,
				    const struct batch_group *group, size_t column)
{
	const struct series *series = &group->series[column];
	size_t nr = batch_dataset__values(dataset, group, column, PER_BATCH);
	struct column_stats stats = {
		.per_item = series->items ? series->sum_with_items / series->items : NAN,
	};

	for (size_t i = 0; i < ARRAY_SIZE(statistics); i++)
		stats.of[i] = !nr ? NAN :
				values__statistic(dataset->scratch, nr, statistics[i].statistic);
	return stats;
}

/* The median that an empty batch reads in @column, or NAN. */
static double empty_reading(const struct batch_dataset *dataset, bool in_process, size_t column)
{
	const struct batch_group *empty = dataset->empty[in_process];
	size_t nr = empty ? batch_dataset__values(dataset, empty, column, PER_BATCH) : 0;

	return nr ? values__statistic(dataset->scratch, nr, 50) : NAN;
}

static void put_line(struct line_writer *out, const struct batch_input *input,
		     const struct batch_group *group, size_t index)
{
	const struct batch_column *column = &input->reader.columns[index];
	struct column_stats stats = stats_of(&input->dataset, group, index);

	line_writer__text(out, "label", group->label);
	line_writer__text(out, "event", column->name);
	line_writer__text(out, "unit", column->unit);
	batch_column__put(NULL, (double)group->series[index].nr_counted, out, "count");
	for (size_t i = 0; i < ARRAY_SIZE(statistics); i++)
		batch_column__put(column, stats.of[i], out, statistics[i].name);
	batch_column__put(column, stats.per_item, out, "per_item");
	batch_column__put(NULL, group->nr_items, out, "items");
	batch_column__put(NULL, (double)group->series[index].nr_multiplexed, out, "multiplexed");
	batch_column__put(NULL, (double)group->nr_incomplete, out, "left_out");
	batch_column__put(column, empty_reading(&input->dataset, group->in_process, index), out,
			  "empty");
	line_writer__end(out);
}

static void print_value(const struct batch_column *column, double value, int width)
{
	printf(" %*s", width, batch_column__rounded(column, value).s);
}

static void print_table(const struct batch_input *input, const struct batch_group *group)
{
	char title[256];

	printf("\n  %-*s %9s", input->title_width, "event", "count");
	for (size_t i = 0; i < ARRAY_SIZE(statistics); i++)
		printf(" %9s", statistics[i].name);
	printf(" %9s\n", "per item");

	for (size_t i = 0; i < input->reader.nr_columns; i++) {
		const struct batch_column *column = &input->reader.columns[i];
		const struct series *series = &group->series[i];
		struct column_stats stats;

		if (!column->is_shown)
			continue;
		stats = stats_of(&input->dataset, group, i);
		printf("  %-*s %9" PRIu64, input->title_width,
		       batch_column__title(column, title, sizeof(title)), series->nr_counted);
		for (size_t j = 0; j < ARRAY_SIZE(statistics); j++)
			print_value(column, stats.of[j], 9);
		print_value(column, stats.per_item, 9);
		if (series->nr_multiplexed)
			printf("  (%" PRIu64 " multiplexed)", series->nr_multiplexed);
		putchar('\n');
	}
}

/* Prints a batch's counts or, with no @kept, the columns' names. */
static void print_counts(const struct batch_input *input, const struct kept_batch *kept)
{
	for (size_t i = 0; i < input->reader.nr_columns; i++) {
		const struct batch_column *column = &input->reader.columns[i];
		int width = max_t(int, strlen(column->name), 9);

		if (!column->is_shown)
			continue;
		if (kept)
			print_value(column, kept->values[i].share ? (double)kept->values[i].count :
								     NAN, width);
		else
			printf(" %*s", width, column->name);
	}
	putchar('\n');
}

static void print_slowest(const struct batch_input *input, const struct batch_group *group)
{
	bool has_time = input->reader.origin.time_of_day;

	printf("\n  Slowest, by %s:\n", input->reader.columns[input->dataset.slowest_by].name);
	printf("  %9s %14s", "batch", "start");
	if (has_time)
		printf(" %32s", "time");
	printf(" %7s %7s", "tid", "items");
	print_counts(input, NULL);
	for (unsigned int i = 0; i < group->nr_slowest; i++) {
		const struct batch *batch = &group->slowest[i]->batch;

		printf("  %9" PRIu64 " %14s", batch->number, units__seconds(batch->start).s);
		if (has_time)
			printf(" %32s", batch__time_of_day(batch));
		printf(" %7.0u %7" PRIu64, batch->tid, batch->items);
		print_counts(input, group->slowest[i]);
	}
}

static void print_group(const struct batch_input *input, const struct batch_group *group)
{
	const struct batch_dataset *dataset = &input->dataset;
	size_t nr;

	printf("\n%s: %" PRIu64 " batch%s", batch_group__title(group), group->nr,
	       group->nr == 1 ? "" : "es");
	if (group->nr_items)
		printf(", %.0f item%s", group->nr_items, group->nr_items == 1 ? "" : "s");
	if (group->nr_incomplete)
		printf("; %" PRIu64 " incomplete left out", group->nr_incomplete);
	putchar('\n');
	if (group->nr)
		print_table(input, group);
	batch__print_tree(input, group);

	/* For a single batch, the histogram and the slowest would only repeat the table. */
	nr = batch_dataset__values(dataset, group, dataset->slowest_by, PER_BATCH);
	if (nr > 1)
		batch__print_histogram(&input->reader.columns[dataset->slowest_by],
				       dataset->scratch, nr);
	if (nr > 1 && group->nr_slowest)
		print_slowest(input, group);
}

static void print_empty(const struct batch_input *input, bool in_process)
{
	const struct batch_dataset *dataset = &input->dataset;
	const struct batch_column *columns = input->reader.columns;
	double cost = empty_reading(dataset, in_process, dataset->nr_columns);
	const char *joint = ", and reads as";

	if (isnan(cost))
		return;
	printf("# An empty batch %s costs %s", !in_process ? "over a control fd" :
	       *dataset->empty[in_process]->label ? "between probes" : "in libperfctl",
	       batch_column__rounded(columns, cost).s);
	for (size_t i = 0; i < input->reader.nr_columns; i++) {
		double value = empty_reading(dataset, in_process, i);

		if (isnan(value) || !columns[i].is_shown)
			continue;
		printf("%s %s %s", joint, columns[i].name,
		       batch_column__rounded(&columns[i], value).s);
		joint = ",";
	}
	putchar('\n');
}

static void print_for_programs(const struct batch_input *input)
{
	struct line_writer out = { .separator = input->view->separator };

	for (size_t i = 0; i < input->dataset.nr_groups; i++) {
		for (size_t column = 0; column < input->reader.nr_columns; column++) {
			if (input->reader.columns[column].is_shown)
				put_line(&out, input, input->dataset.groups[i], column);
		}
	}
	line_writer__exit(&out);
}

void batch__print_summary(const struct batch_input *input)
{
	if (input->view->json || input->view->separator) {
		print_for_programs(input);
		return;
	}
	printf("# %s\n", input->reader.command);
	print_empty(input, true);
	print_empty(input, false);
	for (size_t i = 0; i < input->dataset.nr_groups; i++)
		print_group(input, input->dataset.groups[i]);
}
