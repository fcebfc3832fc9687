/* SPDX-License-Identifier: GPL-2.0 */
/* Where a recording has holes. */
#ifndef __PERF_LATENCY_LOST_TIME_H
#define __PERF_LATENCY_LOST_TIME_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

/* A CPU's silence before a LOST record. */
struct gap {
	u32	cpu;
	u64	from, to, nr_lost;
};

/* The times of a CPU's last two records. */
struct recent_times {
	u64	before, last;
};

struct cpu_clock {
	struct recent_times	read, previewed;
	/* Of its last gap that was taken. */
	u64			gap_end;
};

struct lost_time {
	/* The usual time between a CPU's records. */
	u64			period;
	struct cpu_clock	*cpus;
	u32			nr_cpus;

	/* Still to come, by their start. */
	struct gap		*gaps;
	size_t			nr_gaps, next_gap;

	u32			nr_resets;
	u64			first_time, last_time;
	/* The time in which records were lost: the latest stretch, and those before it. */
	u64			doubt_from, doubt_to, earlier_end, earlier_sum;
};

bool lost_time__init(struct lost_time *lost, u32 nr_cpus, u64 period);
void lost_time__exit(struct lost_time *lost);

/* A look at all the records that are known but not yet read. False if memory is short. */
bool lost_time__begin_preview(struct lost_time *lost, size_t nr_lost_records);
void lost_time__preview(struct lost_time *lost, u32 cpu, u64 time, u64 nr_lost);
void lost_time__end_preview(struct lost_time *lost);

/* Call until it gives NULL, before reading a record at @time. */
const struct gap *lost_time__take_gap(struct lost_time *lost, u64 time);
void lost_time__read_lost(struct lost_time *lost, u32 cpu, u64 time, u64 nr_lost);
/* Counts that time as uncertain. */
void lost_time__doubt(struct lost_time *lost, u64 from, u64 to);

static inline void lost_time__read(struct lost_time *lost, u32 cpu, u64 time)
{
	lost->cpus[cpu].read = (struct recent_times){ lost->cpus[cpu].read.last, time };
	if (time > lost->last_time)
		lost->last_time = time;
}

double lost_time__uncertain_share(const struct lost_time *lost);

#endif /* __PERF_LATENCY_LOST_TIME_H */
