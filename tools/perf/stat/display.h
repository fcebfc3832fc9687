/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What util/stat*.c call; see patches/stat-row.cocci. With no row_style in the config,
 * each leaves perf stat's output as it is. They are inline because
 * perf's Python module links those files and none of ours.
 */
#ifndef __PERF_STAT_DISPLAY_H
#define __PERF_STAT_DISPLAY_H

#include <stdio.h>
#include "util/evsel.h"
#include "util/expr.h"
#include "util/stat.h"

/* How our rows differ from those of perf stat -I. */
struct stat_row_style {
	/* Optional. Starts each line, in place of the interval's time. */
	const char	*prefix;
	/* The header of that first column. */
	const char	*heading;
	/* An event with no time enabled counted 0, as its task or cgroup did not run. */
	bool		idle_is_zero;
	/* An earlier row has given the events their unique names, which is slow to check again. */
	bool		has_names;
	/* Optional. Called before each count is printed, and before each line ends. */
	void		(*begin_count)(struct perf_stat_config *config, struct evsel *evsel,
				       int aggr_idx);
	void		(*end_line)(struct perf_stat_config *config);
	/* Computes a metric faster than expr__parse(), or returns false. */
	bool		(*evaluate)(struct perf_stat_config *config, double *result,
				    struct expr_parse_ctx *ctx, const char *text);
};

static inline const char *stat_row__prefix(const struct perf_stat_config *config, const char *usual)
{
	return config->row_style ? config->row_style->prefix ?: usual : usual;
}

/*
 * Prints the start of a line, and in JSON the comma after it. Returns false if that is left to
 * the caller, who would print @time.
 */
static inline bool stat_row__begin_line(const struct perf_stat_config *config, const char *time)
{
	if (!config->row_style)
		return false;
	fputs(stat_row__prefix(config, time), config->output);
	if (config->json_output && !config->row_style->prefix)
		fputs(", ", config->output);
	return true;
}

static inline const char *stat_row__heading(const struct perf_stat_config *config)
{
	return config->row_style ? config->row_style->heading : "time";
}

/* With perf's two decimals, the milliseconds of a short row would be 0.00. */
static inline bool stat_row__has_six_decimals(const struct perf_stat_config *config,
					      const struct evsel *evsel)
{
	return config->row_style && evsel->scale < 1;
}

static inline const char *stat_row__count_format(const struct perf_stat_config *config,
						 const struct evsel *evsel, const char *usual)
{
	if (!stat_row__has_six_decimals(config, evsel))
		return usual;
	return config->csv_output ? "%.6f%s" : "%*.6f ";
}

/* Whether a count with this time enabled is a true 0, rather than "not counted". */
static inline bool stat_row__is_idle(const struct perf_stat_config *config, u64 ena)
{
	return config->row_style && config->row_style->idle_is_zero && !ena;
}

/* @config is NULL in perf's tests of metrics. */
static inline bool stat_row__is_idle_aggr(const struct perf_stat_config *config,
					  const struct perf_stat_aggr *aggr)
{
	return config && stat_row__is_idle(config, aggr->counts.ena) && aggr->nr && !aggr->failed;
}

static inline bool stat_row__is_idle_line(const struct perf_stat_config *config,
					  const struct evsel *evsel, int aggr_idx)
{
	return stat_row__is_idle_aggr(config, &evsel->stats->aggr[aggr_idx]);
}

static inline void stat_row__begin_count(struct perf_stat_config *config, struct evsel *evsel,
					 int aggr_idx)
{
	if (config->row_style && config->row_style->begin_count)
		config->row_style->begin_count(config, evsel, aggr_idx);
}

static inline void stat_row__end_line(struct perf_stat_config *config)
{
	if (config->row_style && config->row_style->end_line)
		config->row_style->end_line(config);
}

/* In place of expr__parse(). */
static inline int stat_row__evaluate(struct perf_stat_config *config, double *result,
				     struct expr_parse_ctx *ctx, const char *text)
{
	if (config->row_style && config->row_style->evaluate(config, result, ctx, text))
		return 0;
	return expr__parse(result, ctx, text);
}

static inline bool stat_row__has_names(const struct perf_stat_config *config)
{
	return config->row_style && config->row_style->has_names;
}

/* With --metric-only, all of a row's counts share one line. */
static inline void stat_row__end_count(struct perf_stat_config *config)
{
	if (!config->metric_only)
		stat_row__end_line(config);
}

#endif /* __PERF_STAT_DISPLAY_H */
