// SPDX-License-Identifier: GPL-2.0
#include "wall/report.h"

int wall__sum_up(struct wall_reader *reader, struct wall_sums *sums,
		 struct wall_selection *selection, struct wall_question question)
{
	const struct wall_sink sink = {
		.span = wall_sums__add_span, .other_span = wall_sums__add_other_span, .ctx = sums,
		.needs_stacks = wall_question__needs_stacks(&question),
		.needs_cpu_history = wall_question__needs_histories(&question),
	};
	int err;

	do {
		wall_sums__exit(sums);
		wall_sums__init(sums, question, &reader->cpu_histories);
		err = wall_input__read(reader, selection, &sink);
	} while (!err && reader->lost.gaps.nr && !reader->known_gaps.nr);
	if (err)
		return err;

	wall_sums__finish(sums);
	wall_input__warn(reader);
	return wall_selection__check_any(selection, sums->nr_threads &&
					 (!selection->symbol || reader->names.found_symbol));
}

int wall__report(struct wall_selection *selection, struct wall_question question,
		 wall_print_fn *print, size_t most)
{
	struct wall_reader reader = {};
	struct wall_sums sums = {};
	int err = wall__sum_up(&reader, &sums, selection, question);

	if (!err)
		print(&sums, most);
	wall_sums__exit(&sums);
	wall_reader__exit(&reader);
	return err;
}
