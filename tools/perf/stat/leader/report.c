// SPDX-License-Identifier: GPL-2.0
/* perf stat report, for a file from --leader-sampling. */
#include <errno.h>
#include <perf/event.h>
#include <perf/threadmap.h>
#include "stat/leader/hooks.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"

static bool has_layout(struct evlist *evlist, const struct perf_stat_config *config)
{
	struct evsel *evsel;

	if (!config->aggr_map || !config->aggr_get_id)
		return false;
	evlist__for_each_entry(evlist, evsel) {
		if (!evsel->counts || !evsel->stats->aggr ||
		    evsel->stats->nr_aggr != config->aggr_map->nr ||
		    perf_thread_map__nr(evsel->core.threads) != 1)
			return false;
	}
	return true;
}

static void load(struct leader_row *row, struct evlist *evlist)
{
	struct evsel *evsel;
	size_t cell = 0;

	evlist__for_each_entry(evlist, evsel) {
		for (int i = 0; i < evsel__nr_cpus(evsel); i++, cell++) {
			const struct perf_counts_values *count = perf_counts(evsel->counts, i, 0);

			row->cells[cell] = (struct stat_cell){ count->val, count->ena, count->run };
			/* The hook in util/stat.c has put the record's mark into this field. */
			row->marks[cell] = count->lost < TICK__NR_MARKS ? count->lost : TICK__LOST;
		}
	}
}

int leader_report__round(struct leader_output *output, struct evlist *evlist,
			 struct perf_stat_config *config, struct target *target,
			 const struct perf_record_stat_round *round)
{
	if (round->header.misc != LEADER_ROUND_VERSION) {
		pr_err("rows of version %u need a newer perf\n", round->header.misc);
		return -EINVAL;
	}
	if (!has_layout(evlist, config) ||
	    (output->row.cells && output->row.nr != evlist__nr_cells(evlist))) {
		pr_err("rows from --leader-sampling are of CPUs: leave out --per-thread\n");
		return -EINVAL;
	}
	if (!output->row.cells && (leader_output__init(output, evlist) ||
				   leader_printer__init(&output->printer, evlist, target, config)))
		return -ENOMEM;
	output->row.time = round->time;
	load(&output->row, evlist);
	leader_output__add(output);
	return output->err;
}

int leader_report__exit(struct leader_output *output, int err)
{
	int own = output->row.cells ? leader_output__finish(output) : 0;

	leader_output__exit(output);
	return err ?: own;
}
