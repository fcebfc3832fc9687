// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/ctype.h>
#include <string.h>
#include "common/text.h"
#include "common/units.h"
#include "snapshot/trigger/values.h"

const char *const pressure_names[PRESSURE__MAX] = {
	[PRESSURE__CPU]		= "cpu",
	[PRESSURE__MEMORY]	= "memory",
	[PRESSURE__IO]		= "io",
};

int value__parse_time(const char *text, u64 *ns)
{
	char word[WORD_SIZE];

	*ns = 0;
	if (text__word(text, word, sizeof(word)))
		return -EINVAL;
	if (!strcmp(word, "0"))
		return 0;
	return units__parse_duration(word, ns) || *ns > VALUE_MAX_TIME ? -EINVAL : 0;
}

/* Returns hundredths of a percent, or 0 if @text is no percentage. */
static unsigned int parse_percent(const char *text)
{
	unsigned int share = 0;

	for (text += strspn(text, BLANKS); isdigit(*text) && share <= 10000; text++)
		share = share * 10 + (*text - '0') * 100;
	if (*text == '.' && isdigit(text[1])) {
		text++;
		for (unsigned int scale = 10; scale && isdigit(*text); scale /= 10)
			share += (*text++ - '0') * scale;
	}
	text += strspn(text, BLANKS);
	text += *text == '%';
	return *text || share > 10000 ? 0 : share;
}

int value__parse_pressure(const char *text, struct pressure_limit *limit)
{
	char word[WORD_SIZE], *colon;
	int resource;

	colon = text__word(text, word, sizeof(word)) ? NULL : strchr(word, ':');
	if (!colon)
		return -EINVAL;
	*colon = '\0';
	resource = text__choice(word, pressure_names, PRESSURE__MAX);
	if (resource < 0)
		return resource;
	*limit = (struct pressure_limit){ resource, parse_percent(colon + 1) };
	return limit->share ? 0 : -EINVAL;
}
