// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <linux/kernel.h>
#include <string.h>
#include "common/json.h"
#include "common/text.h"
#include "common/units.h"
#include "stat/batch/report/column.h"
#include "stat/batch/report/report.h"
#include "stat/batch/report/summary.h"
#include "stat/batch/report/time-of-day.h"
#include "stat/batch/report/tree.h"

struct row_printer {
	const struct batch_reader	*reader;
	/* NULL for JSON. */
	const char			*sep;
	struct strbuf			line;
	struct json			json;
};

static void print_names(struct row_printer *printer)
{
	const struct batch_reader *reader = printer->reader;

	batch__add_csv_names(&printer->line, NULL, printer->sep);
	for (size_t i = 1; i < reader->nr_columns; i++) {
		if (!reader->columns[i].is_shown)
			continue;
		strbuf_addstr(&printer->line, printer->sep);
		text__add_csv(&printer->line, reader->columns[i].name, printer->sep);
	}
	printf("%s%spcnt-running", printer->line.buf, printer->sep);
	if (reader->origin.time_of_day)
		printf("%stime", printer->sep);
	putchar('\n');
}

static void add_count(struct row_printer *printer, const struct batch_column *column,
		      const struct batch_value *value)
{
	struct value_text count = {};

	if (value->share && column->scale == 1)
		snprintf(count.s, sizeof(count.s), "%" PRIu64, value->count);
	else if (value->share)
		count = batch_column__exact(column, (double)value->count);
	if (printer->sep) {
		strbuf_addstr(&printer->line, count.s);
		strbuf_addstr(&printer->line, printer->sep);
	} else {
		json__literal(&printer->json, column->name, value->share ? count.s : NULL);
	}
}

static void print_row(struct row_printer *printer, const struct batch *batch,
		      const struct batch_value *values)
{
	const struct batch_reader *reader = printer->reader;
	struct json *json = &printer->json;
	u32 share = FULL_SHARE;

	printer->line.len = 0;
	if (printer->sep) {
		batch__add_csv(&printer->line, batch, printer->sep);
	} else {
		json__begin_object(json, NULL);
		batch__add_json(json, batch);
		json__begin_object(json, "counts");
	}
	for (size_t i = 1; i < reader->nr_columns; i++) {
		if (!reader->columns[i].is_shown)
			continue;
		add_count(printer, &reader->columns[i], &values[i]);
		share = min(share, values[i].share);
	}
	if (printer->sep) {
		strbuf_addstr(&printer->line, units__decimal(share, 2).s);
		if (reader->origin.time_of_day) {
			strbuf_addstr(&printer->line, printer->sep);
			text__add_csv(&printer->line, batch__time_of_day(batch), printer->sep);
		}
		puts(printer->line.buf);
		return;
	}
	json__end_object(json);
	json__literal(json, "pcnt-running", units__decimal(share, 2).s);
	if (reader->origin.time_of_day)
		json__string(json, "time", batch__time_of_day(batch));
	json__print_line(json);
}

/* Needs only constant memory. Returns how many rows it has printed. */
static u64 print_all_rows(struct row_printer *printer, struct batch_reader *reader,
			  const char *label)
{
	u64 nr = 0;

	while (batch_reader__next(reader) && !ferror(stdout)) {
		if (reader->batch.kind == BATCH__EMPTY ||
		    (label && strcmp(label, reader->batch.label)))
			continue;
		print_row(printer, &reader->batch, reader->values);
		nr++;
	}
	return nr;
}

static void print_slowest_rows(struct row_printer *printer, const struct batch_dataset *dataset)
{
	for (size_t i = 0; i < dataset->nr_groups; i++) {
		const struct batch_group *group = dataset->groups[i];

		for (unsigned int j = 0; j < group->nr_slowest; j++)
			print_row(printer, &group->slowest[j]->batch, group->slowest[j]->values);
	}
}

/* Returns NULL, or what went wrong. */
static const char *print(const struct report_opts *opts, struct batch_input *input)
{
	struct batch_reader *reader = &input->reader;
	const struct batch_view *view = &opts->view;
	struct batch_dataset *dataset = &input->dataset;
	struct row_printer printer = {
		.reader = reader, .sep = view->json ? NULL : view->separator ?: ",",
		.json.is_spaced = true,
	};
	const char *problem = view->label ? "has no batch with that label" : "has no batches";

	dataset->max_slowest = opts->slowest;
	reader->wants_regions = !opts->rows;
	while (!reader->columns[dataset->slowest_by].is_shown)
		dataset->slowest_by++;
	if (opts->rows && printer.sep)
		print_names(&printer);

	if (opts->rows && !opts->slowest_set) {
		problem = print_all_rows(&printer, reader, view->label) ? NULL : problem;
	} else if (!batch_dataset__load(dataset, reader)) {
		problem = "does not fit in memory; --label and --rows need less";
	} else if (dataset->nr_groups && opts->regions) {
		problem = batch__print_trees(input) ? NULL : "has no regions";
	} else if (dataset->nr_groups) {
		if (opts->rows)
			print_slowest_rows(&printer, dataset);
		else
			batch__print_summary(input);
		problem = NULL;
	}
	if (dataset->forest.nr_left_out)
		batch__complain("%" PRIu64 " regions left out: no parent, or past %d paths",
				dataset->forest.nr_left_out, MAX_REGIONS);
	strbuf_release(&printer.line);
	json__exit(&printer.json);
	return problem;
}

int batch__report(const struct report_opts *opts)
{
	struct batch_input input;
	bool ok;

	if (opts->rows && opts->regions) {
		batch__complain("--rows and --regions exclude each other");
		return 1;
	}
	ok = batch_input__open(&input, opts->path, &opts->view);
	if (ok) {
		const char *problem = print(opts, &input);

		ok = batch_input__conclude(&input);
		if (ok && problem)
			batch__complain("'%s' %s", opts->path, problem);
		ok &= !problem;
	}
	batch_input__close(&input);
	return !ok;
}
