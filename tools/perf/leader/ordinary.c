// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include "common/clock.h"
#include "leader/ordinary.h"
#include "stat-row/rows.h"
#include "util/counts.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/pmu.h"

#define TICK_WORDS (sizeof(struct tick) / sizeof(u64) + 1)

static bool is_ordinary(struct evsel *evsel)
{
	return evsel__is_open(evsel) || (evsel->supported && evsel__is_retire_lat(evsel));
}

/* The kernel moves an uncore event to another CPU. */
static const struct core *find_core(const struct cores *cores, struct evsel *evsel, int idx)
{
	const struct perf_pmu *pmu = evsel__find_pmu(evsel);

	if (evsel__is_tool(evsel) || (pmu && pmu->is_uncore))
		return NULL;
	cores__for_each(cores, core) {
		if (core->cpu.cpu == perf_cpu_map__cpu(evsel__cpus(evsel), idx).cpu)
			return core;
	}
	return NULL;
}

int ordinary__init(struct ordinary *ordinary, struct evlist *evlist, const struct cores *cores,
		   u64 interval)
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
			cell->core = find_core(cores, evsel, i);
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

static bool read_cell(struct ordinary_cell *cell, struct tick *tick)
{
	struct evsel *evsel = cell->evsel;
	const struct perf_counts_values *count = perf_counts(evsel->counts, cell->cpu_map_idx, 0);

	/* A member's counts come with its leader's. */
	if (cell->is_dead || ((evsel__is_group_leader(evsel) || evsel__is_tool(evsel)) &&
			      evsel__read_counter(evsel, cell->cpu_map_idx, 0)))
		return false;
	cell->is_dead = cell->core && cell->core->has_been_offline;
	tick->ena = count->ena;
	tick->run = count->run;
	tick->values[0] = count->val;
	return true;
}

void ordinary__read(struct ordinary *ordinary)
{
	u64 words[TICK_WORDS] = { clock__ns(CLOCK_MONOTONIC) };

	for (size_t i = 0; i < ordinary->nr; i++) {
		if (read_cell(&ordinary->cells[i], (void *)words))
			track__queue(&ordinary->cells[i].track, (void *)words);
	}
}

void ordinary__settle(struct ordinary *ordinary, u64 time)
{
	u64 words[TICK_WORDS] = { clock__ns(CLOCK_MONOTONIC) };

	for (size_t i = 0; i < ordinary->nr; i++) {
		struct ordinary_cell *cell = &ordinary->cells[i];

		if (!track__is_on_time(&cell->track, time) && read_cell(cell, (void *)words))
			track__settle(&cell->track, (void *)words);
	}
}

bool ordinary__fill(struct ordinary *ordinary, u64 time, struct leader_row *row)
{
	bool any = false;

	for (size_t i = 0; i < ordinary->nr; i++) {
		struct track *track = &ordinary->cells[i].track;

		if (ordinary->cells[i].is_dead)
			track->gap = TICK__OFFLINE;
		any |= track__fill(track, time, row);
		/* A level may fall. */
		if (ordinary->cells[i].evsel->snapshot)
			row->cells[track->members->cell].val = track->last->values[0];
	}
	return any;
}
