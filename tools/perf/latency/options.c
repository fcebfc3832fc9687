// SPDX-License-Identifier: GPL-2.0
#include <linux/ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "common/text.h"
#include "latency/options.h"

const char * const latency_source_names[] = { "", "switches", "samples", "idle" };
const char * const latency_scope_names[] = { "", "process", "cgroup", "all" };

/* Sets *@value to the index of @text in @names, from 1 to @last, or to 0 if there is no text. */
static int choose(const struct option *option, const char *text, const char * const *names,
		  int last, unsigned int *value)
{
	int index = text ? text__choice(text, names, last + 1) : 0;

	*value = index > 0 ? index : 0;
	if (*value || !text)
		return 0;
	fprintf(stderr, "--%s takes %s, not '%s'\n", option->long_name, option->argh, text);
	return -1;
}

int latency_opts__parse_record(const struct option *option, const char *text, int unset)
{
	struct latency_opts *opts = option->value;

	opts->latency = !unset;
	return choose(option, unset ? NULL : text, latency_source_names, SOURCE__IDLE,
		      &opts->source);
}

int latency_opts__parse_from(const struct option *option, const char *text, int unset)
{
	return choose(option, unset ? NULL : text, latency_source_names, SOURCE__SAMPLES,
		      option->value);
}

int latency_opts__parse_scope(const struct option *option, const char *text, int unset)
{
	return choose(option, unset ? NULL : text, latency_scope_names, SCOPE__ALL, option->value);
}

/* Moves past the number and the blanks around it. */
static bool take_number(const char **text, u32 *number)
{
	unsigned long long value;
	char *end;

	*text += strspn(*text, BLANKS);
	value = strtoull(*text, &end, 10);
	if (!isdigit(**text) || value > UINT32_MAX)
		return false;
	*number = value;
	*text = end + strspn(end, BLANKS);
	return true;
}

static bool take_range(const char **text, u32 *low, u32 *high)
{
	if (!take_number(text, low))
		return false;
	*high = *low;
	if (**text != '-')
		return true;
	(*text)++;
	return take_number(text, high) && *low <= *high;
}

int latency_opts__parse_ranges(const struct option *option, const char *text, int unset)
{
	struct latency_opts *opts = option->value;
	const char *at = text;

	opts->nr_ranges = 0;
	if (unset)
		return 0;
	for (unsigned int i = 0; i < MAX_PARALLELISM_RANGES; i++) {
		if (!take_range(&at, &opts->ranges[i].low, &opts->ranges[i].high))
			break;
		opts->nr_ranges++;
		if (!*at)
			return 0;
		if (*at++ != ',')
			break;
	}
	fprintf(stderr,
		"--parallelism takes up to %d numbers or ranges, as in 1,64-128, not '%s'\n",
		MAX_PARALLELISM_RANGES, text);
	return -1;
}

bool latency_opts__admit(const struct latency_opts *opts, u32 parallelism)
{
	for (unsigned int i = 0; i < opts->nr_ranges; i++) {
		if (parallelism >= opts->ranges[i].low && parallelism <= opts->ranges[i].high)
			return true;
	}
	return false;
}
