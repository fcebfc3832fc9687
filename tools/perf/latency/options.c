// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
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
