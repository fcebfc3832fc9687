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
	return row->cells && row->marks ? tick_tally__init(&output->tally, evlist) : -ENOMEM;
}

void leader_output__exit(struct leader_output *output)
{
	table__exit(&output->table);
	row_store__exit(&output->store);
	tick_tally__exit(&output->tally);
	free(output->row.cells);
	free(output->row.marks);
}

void leader_output__add(struct leader_output *output)
{
	tick_tally__add(&output->tally, &output->row);
	if (output->store.buffer)
		output->err = output->err ?: row_store__add(&output->store, &output->row);
	if (output->table.lines)
		output->err = output->err ?: table__add(&output->table, &output->row);
}

void leader_output__flush(struct leader_output *output)
{
	output->err = output->err ?: row_store__flush(&output->store) ?:
		      table__flush(&output->table);
}

void leader_output__finish(struct leader_output *output)
{
	leader_output__flush(output);
	tick_tally__print(&output->tally);
	if (output->err)
		fprintf(stderr, "perf stat: cannot write the rows, so the last are missing: %s\n",
			strerror(-output->err));
}
