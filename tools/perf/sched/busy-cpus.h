/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turns samples into CPU time, and CPU time into a series of busy CPUs over time. A thread that
 * runs throughout some time keeps one CPU busy in it.
 */
#ifndef __PERF_SCHED_BUSY_CPUS_H
#define __PERF_SCHED_BUSY_CPUS_H

#include "sched/cycle-speed.h"
#include "sched/events.h"

#define NR_CYCLE_SPEEDS 1024

struct cpu_time {
	/* The event whose samples count, and the usual time between them. */
	struct evsel		*timer;
	u64			period;
	bool			counts_cycles;
	/* It was recorded with -G. Otherwise a copy of the timer sees the same tasks again. */
	bool			has_cgroups;
	/* By CPU; or by thread, if the samples name no CPU. */
	struct cycle_speed	speeds[NR_CYCLE_SPEEDS];
	double			latest_speed;
};

/* Chooses the best timer among the events. Returns false if there is none. */
bool cpu_time__init(struct cpu_time *meter, struct evlist *evlist);
/* Whether @evsel is the timer, or its twin for another cgroup, kind of core or privilege level. */
bool cpu_time__counts(const struct cpu_time *meter, struct evsel *evsel);
/*
 * The nanoseconds of CPU time that @sample stands for, which end at its time. Samples must come
 * in the order of time. The result is 0 for an event that does not count, and for the idle task.
 */
u64 cpu_time__of(struct cpu_time *meter, const struct perf_sample *sample);

/* Slot i covers the @step nanoseconds from @start + i * @step. */
struct busy_cpus {
	u64	start, step;
	/* The CPU time in each slot. */
	u64	*slots;
	size_t	nr, max_slots;
};

/*
 * @step doubles whenever the series would need more than @max_slots, which is at least 2.
 * Returns false if memory is short.
 */
bool busy_cpus__init(struct busy_cpus *series, u64 start, u64 step, size_t max_slots);
void busy_cpus__exit(struct busy_cpus *series);
/*
 * Adds a CPU that was busy for the @span before @time, in any order. What lies before the start
 * is left out. A @span of 0 only makes the series reach @time.
 */
void busy_cpus__add(struct busy_cpus *series, u64 time, u64 span);

static inline double busy_cpus__at(const struct busy_cpus *series, size_t slot)
{
	return (double)series->slots[slot] / (double)series->step;
}

#endif /* __PERF_SCHED_BUSY_CPUS_H */
