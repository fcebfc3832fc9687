// SPDX-License-Identifier: GPL-2.0
#include <linux/ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "common/text.h"
#include "compat/latency/filter.h"
#include "latency/weights.h"
#include "util/hist.h"

#define MAX_RANGES 64

static struct {
	u32 low, high;
} ranges[MAX_RANGES];
static unsigned int nr_ranges;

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

int parallelism_filter__parse(const struct option *option, const char *text, int unset)
{
	const char *at = text;

	*(const char **)option->value = unset ? NULL : text;
	nr_ranges = 0;
	if (unset)
		return 0;
	for (unsigned int i = 0; i < MAX_RANGES; i++) {
		if (!take_range(&at, &ranges[i].low, &ranges[i].high))
			break;
		nr_ranges++;
		if (!*at)
			return 0;
		if (*at++ != ',')
			break;
	}
	fprintf(stderr,
		"--parallelism takes up to %d numbers or ranges, as in 1,64-128, not '%s'\n",
		MAX_RANGES, text);
	return -1;
}

bool parallelism_filter__skip(struct evsel *evsel, const struct perf_sample *sample)
{
	u32 parallelism = latency_weights.parallelism;
	struct hists *hists = evsel__hists(evsel);

	for (unsigned int i = 0; i < nr_ranges; i++) {
		if (parallelism >= ranges[i].low && parallelism <= ranges[i].high)
			return false;
	}
	/*
	 * As with --comms, the sample stays in the totals. It cannot go into a filtered entry,
	 * since an entry has samples of any parallelism.
	 */
	hists__inc_nr_events(hists);
	hists->stats.skipped_period += sample->period;
	/* In whole periods, so that it stays right when the sums lose a bit of fraction. */
	hists->stats.skipped_latency += (double)latency_weights.latency /
					(1 << latency_weights.shift);
	return true;
}
