/* SPDX-License-Identifier: GPL-2.0 */
/* Parses and formats durations, sizes and decimal numbers, the same way in every locale. */
#ifndef __PERF_COMMON_UNITS_H
#define __PERF_COMMON_UNITS_H

#include <linux/types.h>

/* These return -EINVAL for what is not a number with a unit, and -ERANGE above 2^62. */
int units__parse_duration(const char *text, u64 *ns);
int units__parse_size(const char *text, u64 *bytes);

/* Returned by value, so that several fit in one printf. */
struct units_text {
	char	s[24];
};

/* Such as "1.5s" and "64M", which the parsers accept. */
struct units_text units__duration(u64 ns);
struct units_text units__size(u64 bytes);

/*
 * Writes the digits of units__decimal() so that they end before @end, and returns the first.
 * It is inline for stat/csv.h, whose callers are also linked without units.c.
 */
static inline char *units__put_digits(char *end, u64 value, int decimals)
{
	for (int place = 0; value || place <= decimals; place++, value /= 10) {
		if (place && place == decimals)
			*--end = '.';
		*--end = (char)('0' + value % 10);
	}
	return end;
}

/* Divides @value by 10^@decimals, exactly: 1500 with 3 decimals is "1.500". */
struct units_text units__decimal(u64 value, int decimals);

static inline struct units_text units__seconds(u64 ns)
{
	return units__decimal(ns, 9);
}

#endif /* __PERF_COMMON_UNITS_H */
