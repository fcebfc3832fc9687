// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>
#include "common/compat.h"
#include "stat/leader/missing.h"
#include "stat/rows.h"
#include "util/evlist.h"
#include "util/evsel.h"

const char * const tick_mark__names[TICK__NR_MARKS] = {
	[TICK__MISSED]		= "missed",
	[TICK__THROTTLED]	= "throttled",
	[TICK__LOST]		= "lost",
	[TICK__OFFLINE]		= "offline",
};

char *tick_marks__put(char *to, const unsigned int *marks)
{
	char before = '[';

	for (int i = TICK__MISSED; i < TICK__NR_MARKS; i++) {
		if (!marks[i])
			continue;
		to += sprintf(to, "%c%u %s", before, marks[i], tick_mark__names[i]);
		before = ' ';
	}
	*to++ = ']';
	return to;
}

int missing_ticks__init(struct missing_ticks *missing, struct evlist *evlist)
{
	struct perf_cpu_map *all = evlist__core(evlist)->all_cpus;
	struct evsel *evsel;
	size_t cell = 0;

	*missing = (struct missing_ticks){
		.cpus		= calloc(evlist__nr_cells(evlist) + 1, sizeof(*missing->cpus)),
		.marks		= calloc(perf_cpu_map__nr(all) + 1, sizeof(*missing->marks)),
		.nr_cpus	= (int)perf_cpu_map__nr(all),
	};
	if (!missing->cpus || !missing->marks)
		return -ENOMEM;
	evlist__for_each_entry(evlist, evsel) {
		for (int i = 0; i < evsel__nr_cpus(evsel); i++) {
			struct perf_cpu cpu = perf_cpu_map__cpu(evsel__cpus(evsel), i);

			missing->cpus[cell++] = max(perf_cpu_map__idx(all, cpu), 0);
		}
	}
	return 0;
}

void missing_ticks__exit(struct missing_ticks *missing)
{
	free(missing->cpus);
	free(missing->marks);
}

static void count(struct missing_ticks *missing, u64 nr_rows)
{
	missing->nr_rows += nr_rows;
	for (int i = 0; i < missing->nr_cpus; i++)
		missing->nr[missing->marks[i]] += nr_rows;
}

void missing_ticks__add(struct missing_ticks *missing, const struct leader_row *row)
{
	u64 steps;

	missing->interval = missing->interval ?: max_t(u64, row->time, 1);
	steps = (row->time - missing->time) / missing->interval;
	missing->time = row->time;
	/* Rows that the collector left out had no tick, like the one before them. */
	if (steps > 1) {
		missing->nr_left_out += steps - 1;
		count(missing, steps - 1);
	}

	memset(missing->marks, TICK__NO_MARK, missing->nr_cpus);
	for (size_t i = 0; i < row->nr; i++) {
		u8 *mark = &missing->marks[missing->cpus[i]];

		*mark = max(*mark, row->marks[i]);
	}
	count(missing, 1);
}

void missing_ticks__print(const struct missing_ticks *missing)
{
	u64 nr_ticks = missing->nr_rows * missing->nr_cpus;

	if (missing->nr[TICK__NO_MARK] == nr_ticks && !missing->nr_left_out)
		return;
	fprintf(stderr, "# of %" PRIu64 " ticks:", nr_ticks);
	for (int i = TICK__MISSED; i < TICK__NR_MARKS; i++)
		fprintf(stderr, " %" PRIu64 " %s%s", missing->nr[i], tick_mark__names[i],
			i + 1 < TICK__NR_MARKS ? "," : "\n");
	if (missing->nr_left_out)
		fprintf(stderr, "# the output was slow: %" PRIu64 " empty rows are left out\n",
			missing->nr_left_out);
}
