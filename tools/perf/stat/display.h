/* SPDX-License-Identifier: GPL-2.0 */
/* What util/stat-display.c calls. Inline, as the Python module links that file. */
#ifndef __PERF_STAT_DISPLAY_H
#define __PERF_STAT_DISPLAY_H

#include "util/evsel.h"
#include "util/stat.h"

static inline const char *stat_row__heading(const struct perf_stat_config *config)
{
	return config->row_heading ?: "time";
}

/* With two decimals, the milliseconds of a short row would be 0.00. */
static inline bool stat_row__is_fine(const struct perf_stat_config *config,
				     const struct evsel *evsel)
{
	return config->row_heading && evsel->scale < 1;
}

/* The line's task or cgroup did not run, so 0 is its true count. */
static inline bool stat_row__is_idle(const struct perf_stat_config *config,
				     const struct evsel *evsel, int aggr_idx)
{
	const struct perf_stat_aggr *aggr = &evsel->stats->aggr[aggr_idx];

	return config->row_idle_is_zero && aggr->nr && !aggr->failed && !aggr->counts.ena;
}

#endif /* __PERF_STAT_DISPLAY_H */
