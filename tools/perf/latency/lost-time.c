// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <stdlib.h>
#include "latency/lost-time.h"

bool lost_time__init(struct lost_time *lost, u32 nr_cpus, u64 period)
{
	*lost = (struct lost_time){
		.period = period, .nr_cpus = nr_cpus,
		.cpus = calloc(nr_cpus, sizeof(*lost->cpus)),
	};
	return lost->cpus;
}

void lost_time__exit(struct lost_time *lost)
{
	free(lost->cpus);
	free(lost->gaps);
}

bool lost_time__begin_preview(struct lost_time *lost, size_t nr_lost_records)
{
	for (u32 i = 0; i < lost->nr_cpus; i++)
		lost->cpus[i].previewed = lost->cpus[i].read;
	free(lost->gaps);
	lost->gaps = calloc(nr_lost_records + 1, sizeof(*lost->gaps));
	lost->nr_gaps = 0;
	lost->next_gap = 0;
	return lost->gaps;
}

/*
 * The kernel writes LOST with the first record that fits again, and stamps it at
 * that gap's end: with the record's own time, or a moment later, so that it sorts after.
 */
static struct recent_times silence_before(const struct lost_time *lost, struct recent_times times,
					  u64 lost_at)
{
	u64 since = lost_at - min(lost_at, times.last);

	if (times.before && since < lost->period / 2 && times.last > times.before + since)
		return times;
	return (struct recent_times){ times.last, lost_at };
}

void lost_time__preview(struct lost_time *lost, u32 cpu, u64 time, u64 nr_lost)
{
	struct cpu_clock *clock = &lost->cpus[cpu];
	struct recent_times gap = silence_before(lost, clock->previewed, time);

	if (nr_lost && gap.before && gap.last > clock->gap_end)
		lost->gaps[lost->nr_gaps++] =
			(struct gap){ cpu, gap.before, gap.last, nr_lost };
	clock->previewed = (struct recent_times){ clock->previewed.last, time };
}

static int by_start(const void *a, const void *b)
{
	const struct gap *x = a, *y = b;

	return (x->from > y->from) - (x->from < y->from);
}

void lost_time__end_preview(struct lost_time *lost)
{
	qsort(lost->gaps, lost->nr_gaps, sizeof(*lost->gaps), by_start);
}

const struct gap *lost_time__take_gap(struct lost_time *lost, u64 time)
{
	const struct gap *gap;

	if (lost->next_gap == lost->nr_gaps || lost->gaps[lost->next_gap].from >= time)
		return NULL;
	gap = &lost->gaps[lost->next_gap++];
	lost->cpus[gap->cpu].gap_end = gap->to;
	return gap;
}

void lost_time__doubt(struct lost_time *lost, u64 from, u64 to)
{
	from = max(from, lost->first_time);
	if (from >= to)
		return;
	if (from > lost->doubt_to) {
		lost->earlier_sum += lost->doubt_to - lost->doubt_from;
		lost->earlier_end = lost->doubt_to;
		lost->doubt_from = from;
	}
	lost->doubt_from = max(min(lost->doubt_from, from), lost->earlier_end);
	lost->doubt_to = max(lost->doubt_to, to);
}

/* The catching up takes a period more. */
void lost_time__read_lost(struct lost_time *lost, u32 cpu, u64 time, u64 nr_lost)
{
	u64 since = max(silence_before(lost, lost->cpus[cpu].read, time).before,
			lost->first_time ?: time);
	u64 silence = time - min(time, since);
	u64 from = time - (nr_lost < silence / lost->period ? nr_lost * lost->period : silence);

	lost->nr_resets++;
	lost_time__doubt(lost, from, time + lost->period);
}

double lost_time__uncertain_share(const struct lost_time *lost)
{
	u64 doubt = lost->earlier_sum + lost->doubt_to - lost->doubt_from;
	u64 all = lost->last_time - lost->first_time;

	return doubt >= all ? !!doubt : (double)doubt / (double)all;
}
