// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <internal/xyarray.h>
#include <stdlib.h>
#include "common/clock.h"
#include "leader/ordinary.h"
#include "stat-row/rows.h"
#include "util/counts.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"

static bool is_ordinary(struct evsel *evsel)
{
	const int *fd = evsel->core.fd ? xyarray__entry(evsel->core.fd, 0, 0) : NULL;

	return evsel->supported && ((fd && *fd >= 0) || evsel__is_retire_lat(evsel));
}

int ordinary__init(struct ordinary *ordinary, struct evlist *evlist, u64 interval)
{
	const char *named = "";
	struct evsel *evsel;
	size_t first = 0;

	ordinary->cells = calloc(evlist__nr_cells(evlist) + 1, sizeof(*ordinary->cells));
	if (!ordinary->cells)
		return -ENOMEM;

	evlist__for_each_entry(evlist, evsel) {
		for (int i = 0; i < evsel__nr_cpus(evsel) && is_ordinary(evsel); i++) {
			struct ordinary_cell *cell = &ordinary->cells[ordinary->nr++];

			cell->evsel = evsel;
			cell->cpu_map_idx = i;
			if (track__init(&cell->track, 1, interval))
				return -ENOMEM;
			cell->track.members->cell = first + i;
			cell->track.members->on = true;
			cell->track.due = 0;
		}
		first += evsel__nr_cells(evsel);

		/* An uncore event comes once for each of its boxes. */
		if (is_ordinary(evsel) && !evsel__name_is(evsel, named)) {
			named = evsel__name(evsel);
			pr_warning("perf stat: no leader can sample %s, so perf wakes to read it for each row\n",
				   named);
		}
	}
	return 0;
}

void ordinary__exit(struct ordinary *ordinary)
{
	for (size_t i = 0; i < ordinary->nr; i++)
		track__exit(&ordinary->cells[i].track);
	free(ordinary->cells);
}

void ordinary__read(struct ordinary *ordinary, bool is_last)
{
	u64 words[sizeof(struct tick) / sizeof(u64) + 1], now = clock__ns(CLOCK_MONOTONIC);
	struct tick *tick = (struct tick *)words;

	for (size_t i = 0; i < ordinary->nr; i++) {
		struct ordinary_cell *cell = &ordinary->cells[i];
		struct evsel *evsel = cell->evsel;
		const struct perf_counts_values *count;

		/* A member's counts come with its leader's. */
		if ((evsel__is_group_leader(evsel) || evsel__is_tool(evsel)) &&
		    evsel__read_counter(evsel, cell->cpu_map_idx, 0))
			continue;
		count = perf_counts(evsel->counts, cell->cpu_map_idx, 0);
		*tick = (struct tick){ .time = now, .ena = count->ena, .run = count->run };
		tick->values[0] = count->val;
		if (is_last)
			track__settle(&cell->track, tick);
		else
			track__queue(&cell->track, tick);
	}
}

bool ordinary__fill(struct ordinary *ordinary, u64 time, struct leader_row *row)
{
	bool any = false;

	for (size_t i = 0; i < ordinary->nr; i++) {
		struct track *track = &ordinary->cells[i].track;

		track__advance(track, time);
		any |= track__fill(track, time, row);
		/* A level may fall. */
		if (ordinary->cells[i].evsel->snapshot)
			row->cells[track->members->cell].val = track->last->values[0];
	}
	return any;
}
