// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <stdlib.h>
#include "latency/lost-time.h"

bool lost_time__init(struct lost_time *lost, u32 nr_cpus, u64 period)
{
	*lost = (struct lost_time){
		.period = period, .nr_cpus = nr_cpus, .cpus = calloc(nr_cpus, sizeof(*lost->cpus)),
	};
	return lost->cpus;
}

void lost_time__exit(struct lost_time *lost)
{
	free(lost->cpus);
	free(lost->gaps.all);
}

void lost_time__begin_preview(struct lost_time *lost)
{
	for (u32 i = 0; i < lost->nr_cpus; i++)
		lost->cpus[i].previewed = lost->cpus[i].read;
	lost->gaps.nr = 0;
	lost->next_gap = 0;
}

bool lost_time__preview(struct lost_time *lost, u32 cpu, u64 time, u64 nr_lost)
{
	struct cpu_times *times = &lost->cpus[cpu];
	struct gap gap = {};

	if (nr_lost)
		gap = ring_times__gap(times->previewed, time, lost->period);
	ring_times__add(&times->previewed, time);
	gap.cpu = cpu;
	gap.nr_lost = nr_lost;
	return !gap.start || gap.end <= times->gap_end || gaps__add(&lost->gaps, gap);
}

const struct gap *lost_time__take_gap(struct lost_time *lost, u64 time)
{
	const struct gap *gap;

	if (lost->next_gap == lost->gaps.nr || lost->gaps.all[lost->next_gap].start >= time)
		return NULL;
	gap = &lost->gaps.all[lost->next_gap++];
	lost->cpus[gap->cpu].gap_end = gap->end;
	return gap;
}

void lost_time__add_uncertain(struct lost_time *lost, u64 from, u64 to)
{
	from = max(from, lost->first_time);
	if (from >= to)
		return;
	if (from > lost->uncertain_to) {
		lost->earlier_sum += lost->uncertain_to - lost->uncertain_from;
		lost->earlier_end = lost->uncertain_to;
		lost->uncertain_from = from;
	}
	lost->uncertain_from = max(min(lost->uncertain_from, from), lost->earlier_end);
	lost->uncertain_to = max(lost->uncertain_to, to);
}

void lost_time__read_lost(struct lost_time *lost, u32 cpu, u64 time, u64 nr_lost)
{
	struct gap gap = ring_times__gap(lost->cpus[cpu].read, time, lost->period);
	u64 length = time - min(time, max(gap.start, lost->first_time ?: time));

	/* The CPU may have been idle for much of the gap: a record stands for a period at most. */
	if (nr_lost < length / lost->period)
		length = nr_lost * lost->period;
	lost->nr_resets++;
	/* It takes another period until each running thread has been sampled again. */
	lost_time__add_uncertain(lost, time - length, time + lost->period);
}

double lost_time__uncertain_share(const struct lost_time *lost)
{
	u64 uncertain = lost->earlier_sum + lost->uncertain_to - lost->uncertain_from;
	u64 all = lost->last_time - lost->first_time;

	return uncertain >= all ? !!uncertain : (double)uncertain / (double)all;
}
