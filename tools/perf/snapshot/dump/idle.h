/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Judges from /proc/stat's numbers when the machine is quiet enough for --snapshot-dump=idle.
 * It takes plain values and makes no system calls.
 */
#ifndef __PERF_SNAPSHOT_DUMP_IDLE_H
#define __PERF_SNAPSHOT_DUMP_IDLE_H

#include <linux/time64.h>
#include <linux/types.h>

/* The CPUs are quiet once others have used less than this share of them for this long. */
#define IDLE_PERCENT	30
#define IDLE_TIME	(5ULL * NSEC_PER_SEC)

/* Sums over all CPUs, in nanoseconds. */
struct cpu_times {
	u64	busy, idle;
	/* The recorder's part of @busy. */
	u64	own;
};

/* A zeroed meter is valid, and is not quiet. */
struct idle_meter {
	struct cpu_times	last;
	u64			last_at, busy_at;
};

/* Parses the first line of /proc/stat, or returns false. It leaves @times->own alone. */
bool cpu_times__parse(const char *text, u64 ns_per_tick, struct cpu_times *times);

/* Whether it is time for a new reading. They are more frequent while a dump is @writing. */
bool idle_meter__is_due(const struct idle_meter *meter, bool writing, u64 now);
void idle_meter__add(struct idle_meter *meter, const struct cpu_times *times, u64 now);
/* For other signs of a busy machine than its load. */
void idle_meter__busy_at(struct idle_meter *meter, u64 time);
bool idle_meter__is_quiet(const struct idle_meter *meter);

#endif /* __PERF_SNAPSHOT_DUMP_IDLE_H */
