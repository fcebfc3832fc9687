// SPDX-License-Identifier: GPL-2.0
#include "wall/report.h"

int wall__report(struct wall_selection *selection, enum wall_view view, wall_print_fn *print,
		 size_t most)
{
	struct wall_sums sums = {};
	const struct wall_sink sink = {
		.span = wall_sums__add_span, .ctx = &sums,
		.sample = wall_view__has_samples(view) ? wall_sums__add_sample : NULL,
		.needs_stacks = view != VIEW__THREAD && view != VIEW__PREEMPTOR,
		.needs_cpu_history = view == VIEW__SUMMARY || view == VIEW__PREEMPTOR,
	};
	struct wall_reader reader = {};
	int err;

	do {
		wall_sums__exit(&sums);
		wall_sums__init(&sums, view, &reader.cpu_histories);
		err = wall_input__read(&reader, selection, &sink);
	} while (!err && reader.lost.gaps.nr && !reader.known_gaps.nr);

	if (!err) {
		wall_sums__finish(&sums);
		wall_input__warn(&reader);
		err = wall_selection__check_any(sums.nr_threads);
	}
	if (!err)
		print(&sums, most);
	wall_sums__exit(&sums);
	wall_reader__exit(&reader);
	return err;
}
