// SPDX-License-Identifier: GPL-2.0
/* The sink of perf stat --batch: prints each batch in perf stat's formats, and the total. */
#include <errno.h>
#include <inttypes.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include "common/json.h"
#include "common/text.h"
#include "common/units.h"
#include "stat/batch/record/sink.h"
#include "util/debug.h"

#define LABEL_WIDTH	12

struct printer {
	struct batch_sink	sink;
	struct stat_rows	*rows;
	struct strbuf		heading, prefix;
	struct json		json;

	size_t			nr_cells;
	/* For --summary. A cell is unread until a batch has read it. */
	struct stat_cell	*total;
	u64			total_duration, nr_batches;
};

static void add_plain_prefix(struct strbuf *out, const struct batch *batch)
{
	char items[24] = "incomplete";

	if (batch->kind == BATCH__COMPLETE)
		snprintf(items, sizeof(items), "%" PRIu64, batch->items);
	strbuf_addf(out, "%8" PRIu64 " %s%*s %10s %15s %12s %7.0u ", batch->number, batch->label,
		    max(LABEL_WIDTH - text__width(batch->label), 0), "", items,
		    units__seconds(batch->start).s, units__seconds(batch->duration).s, batch->tid);
}

/* A region has no number or start of its own. Its calls stand under the items. */
static void add_region_prefix(struct strbuf *out, const struct batch *region)
{
	int indent = 2 * (int)region->depth;

	strbuf_addf(out, "%8s %*s%s%*s %9" PRIu64 "x %15s %12s %7u ", "", indent, "", region->label,
		    max(LABEL_WIDTH - indent - text__width(region->label), 0), "", region->items,
		    "", units__seconds(region->duration).s, region->tid);
}

static void add_to_total(struct printer *printer, const struct batch *batch,
			 const struct stat_cell *cells)
{
	printer->nr_batches++;
	printer->total_duration += batch->duration;
	for (size_t i = 0; i < printer->nr_cells; i++) {
		struct stat_cell *total = &printer->total[i];

		if (stat_cell__is_unread(total))
			*total = cells[i];
		else if (!stat_cell__is_unread(&cells[i]))
			*total = stat_cell__sum(*total, cells[i]);
	}
}

static int add(struct batch_sink *sink, const struct batch *batch, const struct stat_cell *cells)
{
	struct printer *printer = container_of(sink, struct printer, sink);
	const struct perf_stat_config *config = &printer->rows->config;

	if (batch->kind == BATCH__EMPTY || quiet)
		return 0;
	/* Programs take each line of CSV or JSON for a batch's. */
	if (batch->kind == BATCH__REGION && (config->json_output || config->csv_output))
		return 0;
	if (batch__is_numbered(batch))
		add_to_total(printer, batch, cells);

	strbuf_setlen(&printer->prefix, 0);
	if (config->json_output)
		batch__add_json(&printer->json, batch);
	else if (config->csv_output)
		batch__add_csv(&printer->prefix, batch, config->csv_sep);
	else if (batch->kind == BATCH__REGION)
		add_region_prefix(&printer->prefix, batch);
	else
		add_plain_prefix(&printer->prefix, batch);
	stat_rows__load(printer->rows, cells, batch->duration);
	printer->rows->style.prefix = config->json_output ? json__take(&printer->json) :
							   printer->prefix.buf;
	return stat_rows__print(printer->rows, 0);
}

static int flush(struct batch_sink *sink, const struct batch_losses *losses __maybe_unused)
{
	return stat_rows__flush(container_of(sink, struct printer, sink)->rows);
}

static int finish(struct batch_sink *sink)
{
	struct printer *printer = container_of(sink, struct printer, sink);
	const struct perf_stat_config *config = &printer->rows->config;

	if (!config->summary || !printer->nr_batches)
		return 0;

	strbuf_setlen(&printer->prefix, 0);
	if (config->csv_output && !config->no_csv_summary) {
		batch__add_csv_names(&printer->prefix, "summary", config->csv_sep);
		strbuf_addstr(&printer->prefix, config->csv_sep);
	} else if (!config->csv_output && !config->json_output) {
		fprintf(config->output, "\n Total of %" PRIu64 " batch%s:\n\n", printer->nr_batches,
			printer->nr_batches == 1 ? "" : "es");
	}
	stat_rows__load(printer->rows, printer->total, printer->total_duration);
	printer->rows->style.prefix = printer->prefix.buf;
	return stat_rows__print_total(printer->rows, "all batches");
}

static void delete(struct batch_sink *sink)
{
	struct printer *printer = container_of(sink, struct printer, sink);

	strbuf_release(&printer->heading);
	strbuf_release(&printer->prefix);
	json__exit(&printer->json);
	free(printer->total);
	free(printer);
}

int batch_printer__new(struct batch_sink **sink, struct stat_rows *rows)
{
	struct printer *printer = calloc(1, sizeof(*printer));

	if (!printer)
		return -ENOMEM;
	*printer = (struct printer){
		.sink = { add, flush, finish, delete }, .rows = rows, .json.is_spaced = true,
		.nr_cells = evlist__nr_cells(rows->evlist),
	};
	*sink = &printer->sink;

	printer->total = calloc(printer->nr_cells + 1, sizeof(*printer->total));
	if (!printer->total || strbuf_init(&printer->prefix, 512))
		return -ENOMEM;
	for (size_t i = 0; i < printer->nr_cells; i++)
		printer->total[i] = STAT_CELL_UNREAD;

	if (rows->config.csv_output)
		batch__add_csv_names(&printer->heading, NULL, rows->config.csv_sep);
	else
		strbuf_addf(&printer->heading, "%7s %-*s %10s %15s %12s %7s", "batch", LABEL_WIDTH,
			    "label", "items", "start", "duration", "tid");
	rows->style.heading = printer->heading.buf;
	return rows->style.heading ? 0 : -ENOMEM;
}
