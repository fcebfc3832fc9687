// SPDX-License-Identifier: GPL-2.0
/* perf's own parsers take "1.5s" or "64m" for errors, and "10sX" for 10 s. */
#include <errno.h>
#include <inttypes.h>
#include <linux/ctype.h>
#include <linux/time64.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include "common/text.h"
#include "common/units.h"

#define LIMIT (1ULL << 62)

struct unit {
	const char	*name;
	u64		factor;
};

static const struct unit durations[] = {
	{ "us", NSEC_PER_USEC }, { "ms", NSEC_PER_MSEC },
	{ "s", NSEC_PER_SEC }, { "sec", NSEC_PER_SEC },
	{ "m", 60ULL * NSEC_PER_SEC }, { "min", 60ULL * NSEC_PER_SEC },
	{ NULL, 0 },
};

static const struct unit sizes[] = {
	{ "K", 1 << 10 }, { "KB", 1 << 10 }, { "KiB", 1 << 10 },
	{ "M", 1 << 20 }, { "MB", 1 << 20 }, { "MiB", 1 << 20 },
	{ "G", 1 << 30 }, { "GB", 1 << 30 }, { "GiB", 1 << 30 },
	{ NULL, 0 },
};

/* Not strtod(): perf record sets the locale, and "1.5" must mean the same in all. */
static int parse(const char *text, const struct unit *unit, u64 *value)
{
	double number = 0, scale = 1;
	char word[WORD_SIZE];

	if (text__word(text, word, sizeof(word)))
		return -EINVAL;
	for (text = word; isdigit(*text); text++)
		number = number * 10 + (*text - '0');
	if (*text == '.' && isdigit(text[1])) {
		for (text++; isdigit(*text); text++) {
			scale /= 10;
			number += (*text - '0') * scale;
		}
	}
	if (text == word)
		return -EINVAL;

	text += strspn(text, BLANKS);
	for (; unit->name; unit++) {
		if (strcasecmp(unit->name, text))
			continue;
		number = number * (double)unit->factor + 0.5;
		if (number > (double)LIMIT)
			return -ERANGE;
		*value = (u64)number;
		return 0;
	}
	return -EINVAL;
}

int units__parse_duration(const char *text, u64 *ns)
{
	return parse(text, durations, ns);
}

int units__parse_size(const char *text, u64 *bytes)
{
	return parse(text, sizes, bytes);
}

/* Rounds down to a tenth, so that "fits 4.9s" is true. */
static struct units_text format(u64 value, u64 factor, const char *name)
{
	u64 tenths = value % factor * 10 / factor;
	struct units_text text;

	if (tenths)
		snprintf(text.s, sizeof(text.s), "%" PRIu64 ".%c%s", value / factor,
			 (char)('0' + tenths), name);
	else
		snprintf(text.s, sizeof(text.s), "%" PRIu64 "%s", value / factor, name);
	return text;
}

struct units_text units__duration(u64 ns)
{
	if (ns && ns < NSEC_PER_SEC)
		return format(ns, NSEC_PER_MSEC, "ms");
	if (ns >= 600ULL * NSEC_PER_SEC)
		return format(ns, 60ULL * NSEC_PER_SEC, "m");
	return format(ns, NSEC_PER_SEC, "s");
}

struct units_text units__size(u64 bytes)
{
	if (bytes >= 1 << 30)
		return format(bytes, 1 << 30, "G");
	if (bytes >= 1 << 20)
		return format(bytes, 1 << 20, "M");
	return format(bytes, 1 << 10, "K");
}

/* Not printf(), which would be most of the cost of a row in CSV or JSON. */
struct units_text units__decimal(u64 value, int decimals)
{
	/* Twice the size, so that a whole text can be copied from wherever the digits start. */
	char digits[2 * sizeof(struct units_text)], *end = digits + sizeof(struct units_text) - 1;
	struct units_text text;

	memset(end, 0, sizeof(text));
	memcpy(&text, units__put_digits(end, value, decimals), sizeof(text));
	return text;
}
