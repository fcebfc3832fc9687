/* SPDX-License-Identifier: GPL-2.0 */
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

/* The parsers accept these two. */
struct units_text units__duration(u64 ns);
struct units_text units__size(u64 bytes);
/* @value is in units of the last decimal. Exact; any point is a point in every locale. */
struct units_text units__decimal(u64 value, int decimals);

static inline struct units_text units__seconds(u64 ns)
{
	return units__decimal(ns, 9);
}

#endif /* __PERF_COMMON_UNITS_H */
