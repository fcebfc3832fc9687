// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <stdlib.h>
#include "latency/lost-time.h"

bool losses__init(struct losses *losses, u32 nr_cpus, u64 period)
{
	*losses = (struct losses){
		.period = period, .nr_cpus = nr_cpus,
		.cpus = calloc(nr_cpus, sizeof(*losses->cpus)),
	};
	return losses->cpus;
}

void losses__exit(struct losses *losses)
{
	free(losses->cpus);
	free(losses->gaps);
}

bool losses__begin_preview(struct losses *losses, size_t nr_lost_records)
{
	for (u32 i = 0; i < losses->nr_cpus; i++)
		losses->cpus[i].previewed = losses->cpus[i].read;
	free(losses->gaps);
	losses->gaps = calloc(nr_lost_records + 1, sizeof(*losses->gaps));
	losses->nr_gaps = 0;
	losses->next_gap = 0;
	return losses->gaps;
}

/*
 * The kernel writes LOST with the first record that fits again, and stamps it at
 * that gap's end: with the record's own time, or a moment later, so that it sorts after.
 */
static struct recent_times silence_before(const struct losses *losses, struct recent_times times,
					  u64 lost_at)
{
	u64 since = lost_at - min(lost_at, times.last);

	if (times.before && since < losses->period / 2 && times.last > times.before + since)
		return times;
	return (struct recent_times){ times.last, lost_at };
}

void losses__preview(struct losses *losses, u32 cpu, u64 time, u64 nr_lost)
{
	struct cpu_clock *clock = &losses->cpus[cpu];
	struct recent_times gap = silence_before(losses, clock->previewed, time);

	if (nr_lost && gap.before && gap.last > clock->gap_end)
		losses->gaps[losses->nr_gaps++] =
			(struct gap){ cpu, gap.before, gap.last, nr_lost };
	clock->previewed = (struct recent_times){ clock->previewed.last, time };
}

static int by_start(const void *a, const void *b)
{
	const struct gap *x = a, *y = b;

	return (x->from > y->from) - (x->from < y->from);
}

void losses__end_preview(struct losses *losses)
{
	qsort(losses->gaps, losses->nr_gaps, sizeof(*losses->gaps), by_start);
}

const struct gap *losses__take_gap(struct losses *losses, u64 time)
{
	const struct gap *gap;

	if (losses->next_gap == losses->nr_gaps || losses->gaps[losses->next_gap].from >= time)
		return NULL;
	gap = &losses->gaps[losses->next_gap++];
	losses->cpus[gap->cpu].gap_end = gap->to;
	return gap;
}

void losses__doubt(struct losses *losses, u64 from, u64 to)
{
	from = max(from, losses->first_time);
	if (from >= to)
		return;
	if (from > losses->doubt_to) {
		losses->earlier_sum += losses->doubt_to - losses->doubt_from;
		losses->earlier_end = losses->doubt_to;
		losses->doubt_from = from;
	}
	losses->doubt_from = max(min(losses->doubt_from, from), losses->earlier_end);
	losses->doubt_to = max(losses->doubt_to, to);
}

/* The catching up takes a period more. */
void losses__read_lost(struct losses *losses, u32 cpu, u64 time, u64 nr_lost)
{
	u64 since = max(silence_before(losses, losses->cpus[cpu].read, time).before,
			losses->first_time ?: time);
	u64 silence = time - min(time, since);
	u64 from = time - (nr_lost < silence / losses->period ? nr_lost * losses->period : silence);

	losses->nr_resets++;
	losses__doubt(losses, from, time + losses->period);
}

double losses__uncertain_share(const struct losses *losses)
{
	u64 doubt = losses->earlier_sum + losses->doubt_to - losses->doubt_from;
	u64 all = losses->last_time - losses->first_time;

	return doubt >= all ? !!doubt : (double)doubt / (double)all;
}
