// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>
#include "stat/leader/tally.h"
#include "stat/rows.h"
#include "util/evlist.h"
#include "util/evsel.h"

const char * const tick_mark__names[TICK__NR_MARKS] = {
	[TICK__MISSED]		= "missed",
	[TICK__THROTTLED]	= "throttled",
	[TICK__LOST]		= "lost",
	[TICK__OFFLINE]		= "offline",
};

int tick_tally__init(struct tick_tally *tally, struct evlist *evlist)
{
	struct perf_cpu_map *all = evlist->core.all_cpus;
	struct evsel *evsel;
	struct perf_cpu cpu;
	size_t cell = 0;
	int idx;

	*tally = (struct tick_tally){
		.cpus		= calloc(evlist__nr_cells(evlist) + 1, sizeof(*tally->cpus)),
		.marks		= calloc(perf_cpu_map__nr(all) + 1, sizeof(*tally->marks)),
		.nr_cpus	= perf_cpu_map__nr(all),
	};
	if (!tally->cpus || !tally->marks)
		return -ENOMEM;
	evlist__for_each_entry(evlist, evsel) {
		perf_cpu_map__for_each_cpu(cpu, idx, evsel__cpus(evsel))
			tally->cpus[cell++] = max(perf_cpu_map__idx(all, cpu), 0);
	}
	return 0;
}

void tick_tally__exit(struct tick_tally *tally)
{
	free(tally->cpus);
	free(tally->marks);
}

static void count(struct tick_tally *tally, u64 nr_rows)
{
	tally->nr_rows += nr_rows;
	for (int i = 0; i < tally->nr_cpus; i++)
		tally->nr[tally->marks[i]] += nr_rows;
}

void tick_tally__add(struct tick_tally *tally, const struct leader_row *row)
{
	u64 steps;

	tally->interval = tally->interval ?: max_t(u64, row->time, 1);
	steps = (row->time - tally->time) / tally->interval;
	tally->time = row->time;
	/* Rows that were left out had no tick, like the one before them. */
	if (steps > 1) {
		tally->nr_left_out += steps - 1;
		count(tally, steps - 1);
	}

	memset(tally->marks, TICK__NO_MARK, tally->nr_cpus);
	for (size_t i = 0; i < row->nr; i++) {
		u8 *mark = &tally->marks[tally->cpus[i]];

		*mark = max(*mark, row->marks[i]);
	}
	count(tally, 1);
}

void tick_tally__print(const struct tick_tally *tally)
{
	u64 nr_ticks = tally->nr_rows * tally->nr_cpus;

	if (tally->nr[TICK__NO_MARK] == nr_ticks && !tally->nr_left_out)
		return;
	fprintf(stderr, "# of %" PRIu64 " ticks:", nr_ticks);
	for (int i = TICK__MISSED; i < TICK__NR_MARKS; i++)
		fprintf(stderr, " %" PRIu64 " %s%s", tally->nr[i], tick_mark__names[i],
			i + 1 < TICK__NR_MARKS ? "," : "\n");
	if (tally->nr_left_out)
		fprintf(stderr, "# the output was slow: %" PRIu64 " empty rows are left out\n",
			tally->nr_left_out);
}
