// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include "stat/batch/report/column.h"
#include "stat/batch/report/diff-table.h"

static struct value_text percent(double fraction, bool known)
{
	struct value_text text = { "-" };

	if (known)
		snprintf(text.s, sizeof(text.s), "%+.1f%%", fraction * 100);
	return text;
}

static void print_for_people(int title_width, const struct comparison *it, const char *verdict)
{
	const struct change *change = &it->change;
	char title[256];

	printf("  %-*s", title_width, batch_column__title(it->column, title, sizeof(title)));
	for (int side = OLD; side < NR_SIDES; side++)
		printf(" %10s", batch_column__rounded(it->column, it->values[side]).s);
	printf(" %8s %8s .. %-8s %s%s\n", percent(change->value, it->nr[OLD] && it->nr[NEW]).s,
	       percent(change->low, change->known).s, percent(change->high, change->known).s,
	       verdict, change->at_equal_speed ? " (at equal CPU speed)" : "");
}

static void print_for_programs(struct line_writer *out, const struct comparison *it,
			       const char *verdict)
{
	static const struct batch_column percentage = { .scale = 100 };
	const struct change *change = &it->change;

	line_writer__text(out, "label", it->label);
	line_writer__text(out, "event", it->column->name);
	line_writer__text(out, "unit", it->column->unit);
	batch_column__put(NULL, (double)it->nr[OLD], out, "old_count");
	batch_column__put(NULL, (double)it->nr[NEW], out, "new_count");
	batch_column__put(it->column, it->values[OLD], out, "old");
	batch_column__put(it->column, it->values[NEW], out, "new");
	batch_column__put(&percentage, it->nr[OLD] && it->nr[NEW] ? change->value : NAN, out,
			  "change");
	batch_column__put(&percentage, change->known ? change->low : NAN, out, "low");
	batch_column__put(&percentage, change->known ? change->high : NAN, out, "high");
	line_writer__number(out, "at_equal_speed", change->at_equal_speed ? "true" : "false");
	line_writer__text(out, "verdict", verdict);
	batch_column__put(NULL, (double)it->nr_runs[OLD], out, "old_runs");
	batch_column__put(NULL, (double)it->nr_runs[NEW], out, "new_runs");
	line_writer__end(out);
}

static void print_heading(const struct diff_table *table, const char *label)
{
	const struct diff_opts *opts = table->verdicts.opts;

	if (!table->label) {
		if (opts->statistic == STATISTIC_MEAN)
			printf("# The mean");
		else
			printf("# p%u", opts->statistic);
		printf(" of the batches%s\n", opts->per_item ? ", per item" : "");
	}
	printf("\n%s:\n  %-*s %10s %10s %8s %17s\n", *label ? label : NO_LABEL, table->title_width,
	       "event", "old", "new", "change",
	       table->verdicts.is_single ? "likely range" : "99% interval");
}

void diff_table__add(struct diff_table *table, const struct comparison *it)
{
	const struct batch_view *view = &table->verdicts.opts->view;
	const char *verdict = verdicts__judge(&table->verdicts, it);

	if (view->json || view->separator) {
		table->out.separator = view->separator;
		print_for_programs(&table->out, it, verdict);
		return;
	}
	if (it->label != table->label)
		print_heading(table, it->label);
	table->label = it->label;
	print_for_people(table->title_width, it, verdict);
}

enum diff_status diff_table__finish(struct diff_table *table)
{
	line_writer__exit(&table->out);
	fflush(stdout);
	return verdicts__status(&table->verdicts);
}
