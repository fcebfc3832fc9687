// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/time64.h>
#include "snapshot/explain/slots.h"

#define MIN_STEP	(5ULL * NSEC_PER_MSEC)
/* A slot is left out if the lost records could stand for this share of its CPU time. */
#define MAX_LOST	0.1

/* Spreads the CPU time of a gap's records over its steps, as if they had all been samples. */
static void add_gap(const struct slots *slots, const struct gap *gap, u64 period, double *lost)
{
	u64 start = max(gap->start, slots->start);

	for (int i = 0; i < slots->nr_steps; i++) {
		u64 from = max(start, slots->start + i * slots->step);
		u64 to = min(gap->end, slots->start + (i + 1) * slots->step);

		if (from < to)
			lost[i] += (double)gap->nr_lost * (double)period * (double)(to - from) /
				   (double)(gap->end - start);
	}
}

void slots__init(struct slots *slots, const struct usage *usage)
{
	u64 length = usage->end > usage->start ? usage->end - usage->start : 0;
	u64 most = length / max_t(u64, MIN_STEP, usage->period);
	double used[MAX_SLOTS] = {}, lost[MAX_SLOTS] = {};

	*slots = (struct slots){ .start = usage->start };
	slots->nr_steps = (int)min_t(u64, MAX_SLOTS, most);
	slots->step = slots->nr_steps ? length / slots->nr_steps : 1;
	for (int i = 0; i < slots->nr_steps; i++)
		slots->of_step[i] = i;
	for (size_t i = 0; i < usage->nr_samples; i++) {
		int step = slots__find(slots, usage->samples[i].time);

		if (step != NO_SLOT)
			used[step] += usage->samples[i].span;
	}
	for (size_t i = 0; i < usage->gaps.nr; i++)
		add_gap(slots, &usage->gaps.all[i], usage->period, lost);

	for (int i = 0; i < slots->nr_steps; i++) {
		slots->of_step[i] = NO_SLOT;
		if (lost[i] > MAX_LOST * max_t(double, used[i], slots->step))
			continue;
		slots->starts[slots->nr] = slots->start + i * slots->step;
		slots->of_step[i] = slots->nr++;
		slots->busy += used[i] / (double)slots->step;
	}
	slots->busy /= slots->nr ?: 1;
}
