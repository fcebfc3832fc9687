/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A fast path for the common fields of our CSV rows; see patches/stat-row.cocci. Without
 * printf(), a row of perf stat -x takes half the instructions and half the CPU time. The
 * functions that return bool return false if they leave the field to util/stat-display.c.
 */
#ifndef __PERF_STAT_CSV_H
#define __PERF_STAT_CSV_H

#include <linux/ctype.h>
#include <linux/string.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include "common/units.h"
#include "stat/display.h"

/* Up to this limit, a double holds every whole number exactly. */
#define STAT_CSV_MAX 9e15

static inline void stat_csv__put(const struct perf_stat_config *config, const char *text)
{
	fputs_unlocked(text, config->output);
}

/* Prints @units / 10^@decimals, and then the separator. */
static inline void stat_csv__put_number(const struct perf_stat_config *config, u64 units,
					int decimals)
{
	char digits[32], *end = digits + sizeof(digits) - 1;

	*end = '\0';
	stat_csv__put(config, units__put_digits(end, units, decimals));
	stat_csv__put(config, config->csv_sep);
}

static inline double stat_csv__units(double value, int decimals)
{
	while (decimals--)
		value *= 10;
	return nearbyint(value);
}

static inline bool stat_csv__count(const struct perf_stat_config *config, struct evsel *evsel,
				   double value)
{
	int decimals = stat_row__has_six_decimals(config, evsel) ? 6 : 0;
	double units = stat_csv__units(value, decimals);

	if (!config->row_style || evsel->scale > 1 || !evsel->unit ||
	    !(units >= 0 && units < STAT_CSV_MAX))
		return false;
	stat_csv__put_number(config, (u64)units, decimals);
	stat_csv__put(config, evsel->unit);
	stat_csv__put(config, config->csv_sep);
	stat_csv__put(config, evsel__name(evsel));
	return true;
}

static inline bool stat_csv__running(const struct perf_stat_config *config, u64 run, u64 ena)
{
	if (!config->row_style || run != ena)
		return false;
	stat_csv__put(config, config->csv_sep);
	stat_csv__put_number(config, run, 0);
	stat_csv__put(config, "100.00");
	return true;
}

static inline bool stat_csv__metric(const struct perf_stat_config *config, const char *format,
				    const char *unit, double value)
{
	const char *dot = config->row_style && format && unit ? strchr(format, '.') : NULL;
	double units;

	if (!dot || !isdigit(dot[1]) || dot[2] != 'f')
		return false;
	units = stat_csv__units(value, dot[1] - '0');
	if (!(value >= 0 && units < STAT_CSV_MAX))
		return false;
	stat_csv__put(config, config->csv_sep);
	stat_csv__put_number(config, (u64)units, dot[1] - '0');
	stat_csv__put(config, skip_spaces(unit));
	return true;
}

#endif /* __PERF_STAT_CSV_H */
