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

struct losses {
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

bool losses__init(struct losses *losses, u32 nr_cpus, u64 period);
void losses__exit(struct losses *losses);

/* A look at all the records that are known but not yet read. False if memory is short. */
bool losses__begin_preview(struct losses *losses, size_t nr_lost_records);
void losses__preview(struct losses *losses, u32 cpu, u64 time, u64 nr_lost);
void losses__end_preview(struct losses *losses);

/* Call until it gives NULL, before reading a record at @time. */
const struct gap *losses__take_gap(struct losses *losses, u64 time);
void losses__read_lost(struct losses *losses, u32 cpu, u64 time, u64 nr_lost);
/* Counts that time as uncertain. */
void losses__doubt(struct losses *losses, u64 from, u64 to);

static inline void losses__read(struct losses *losses, u32 cpu, u64 time)
{
	losses->cpus[cpu].read = (struct recent_times){ losses->cpus[cpu].read.last, time };
	if (time > losses->last_time)
		losses->last_time = time;
}

double losses__uncertain_share(const struct losses *losses);

#endif /* __PERF_LATENCY_LOST_TIME_H */
