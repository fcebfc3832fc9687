// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include "stat/leader/output.h"

int leader_output__init(struct leader_output *output, struct evlist *evlist)
{
	struct leader_row *row = &output->row;

	row->nr = evlist__nr_cells(evlist);
	row->cells = calloc(row->nr + 1, sizeof(*row->cells));
	row->marks = calloc(row->nr + 1, sizeof(*row->marks));
	/* Each stamp is for at least one cell. */
	row->stamps = calloc(row->nr + 1, sizeof(*row->stamps));
	if (!row->cells || !row->marks || !row->stamps)
		return -ENOMEM;
	return missing_ticks__init(&output->missing, evlist);
}

void leader_output__exit(struct leader_output *output)
{
	leader_printer__exit(&output->printer);
	leader_store__exit(&output->store);
	missing_ticks__exit(&output->missing);
	free(output->row.cells);
	free(output->row.marks);
	free(output->row.stamps);
}

void leader_output__add(struct leader_output *output)
{
	missing_ticks__add(&output->missing, &output->row);
	if (output->store.buffer)
		output->err = output->err ?: leader_store__add(&output->store, &output->row);
	if (output->printer.lines)
		output->err = output->err ?: leader_printer__add(&output->printer, &output->row);
}

void leader_output__flush(struct leader_output *output)
{
	output->err = output->err ?: leader_store__flush(&output->store) ?:
		      stat_rows__flush(&output->printer.rows);
}

int leader_output__finish(struct leader_output *output)
{
	leader_output__flush(output);
	missing_ticks__print(&output->missing);
	if (output->err)
		fprintf(stderr, "perf stat: cannot write the rows, so the last are missing: %s\n",
			strerror(-output->err));
	return output->err;
}
