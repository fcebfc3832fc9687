// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>
#include "snapshot/dump/idle.h"

/* Between readings. The kernel counts in hundredths of a second, so less would be noise. */
#define INTERVAL_WAITING	(900ULL * NSEC_PER_MSEC)
#define INTERVAL_WRITING	(350ULL * NSEC_PER_MSEC)

/* The columns of /proc/stat. The later ones, for guests, are part of the first two. */
enum { USER, NICE, SYSTEM, IDLE, IOWAIT, IRQ, SOFTIRQ, STEAL, NR_COLUMNS };

bool cpu_times__parse(const char *text, u64 ns_per_tick, struct cpu_times *times)
{
	char *end;

	if (strncmp(text, "cpu ", 4) != 0)
		return false;
	text += 4;
	times->busy = 0;
	times->idle = 0;
	for (int column = 0; column < NR_COLUMNS; column++, text = end) {
		u64 ns = strtoull(text, &end, 10) * ns_per_tick;

		if (end == text)
			return false;
		if (column == IDLE || column == IOWAIT)
			times->idle += ns;
		else
			times->busy += ns;
	}
	return true;
}

bool idle_meter__is_due(const struct idle_meter *meter, bool writing, u64 now)
{
	return now - meter->last_at >= (writing ? INTERVAL_WRITING : INTERVAL_WAITING);
}

void idle_meter__add(struct idle_meter *meter, const struct cpu_times *times, u64 now)
{
	/* Signed, as the sums can fall, for one when a CPU goes offline. */
	s64 busy = (s64)(times->busy - meter->last.busy), own = (s64)(times->own - meter->last.own);
	s64 idle = (s64)(times->idle - meter->last.idle);

	if (!meter->last_at || busy + idle <= 0 ||
	    busy - own >= (busy + idle) / 100 * IDLE_PERCENT)
		meter->busy_at = now;
	meter->last = *times;
	meter->last_at = now;
}

void idle_meter__busy_at(struct idle_meter *meter, u64 time)
{
	meter->busy_at = max(meter->busy_at, time);
}

bool idle_meter__is_quiet(const struct idle_meter *meter)
{
	return meter->last_at >= meter->busy_at + IDLE_TIME;
}
