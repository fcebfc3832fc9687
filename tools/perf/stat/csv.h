/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The common fields of a CSV row, without printf(), whose "%f" costs more than all else
 * that leads to a row. Each returns false if it leaves the field to util/stat-display.c.
 */
#ifndef __PERF_STAT_CSV_H
#define __PERF_STAT_CSV_H

#include <linux/ctype.h>
#include <linux/string.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include "stat/display.h"

/* Up to here a double holds every whole number. */
#define STAT_CSV_MAX 9e15

static inline void stat_csv__put(const struct perf_stat_config *config, const char *text)
{
	fputs_unlocked(text, config->output);
}

/* Prints @units, which are of the last decimal, and the separator. */
static inline void stat_csv__put_number(const struct perf_stat_config *config, u64 units,
					int decimals)
{
	char digits[32], *first = digits + sizeof(digits) - 1;

	*first = '\0';
	for (int place = 0; units || place <= decimals; place++, units /= 10) {
		if (place && place == decimals)
			*--first = '.';
		*--first = (char)('0' + units % 10);
	}
	stat_csv__put(config, first);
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
	int decimals = stat_row__is_fine(config, evsel) ? 6 : 0;
	double units = stat_csv__units(value, decimals);

	if (!config->row_heading || evsel->scale > 1 || !evsel->unit ||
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
	if (!config->row_heading || run != ena)
		return false;
	stat_csv__put(config, config->csv_sep);
	stat_csv__put_number(config, run, 0);
	stat_csv__put(config, "100.00");
	return true;
}

static inline bool stat_csv__metric(const struct perf_stat_config *config, const char *format,
				    const char *unit, double value)
{
	const char *dot = config->row_heading && format && unit ? strchr(format, '.') : NULL;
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
