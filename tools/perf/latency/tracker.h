/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Works out when threads start and stop running, from each CPU's samples and context switches.
 * Records must come in the order of time. A tid of 0 is the idle task. Where a recording names
 * no CPUs, the caller gives each thread a CPU number of its own.
 */
#ifndef __PERF_LATENCY_TRACKER_H
#define __PERF_LATENCY_TRACKER_H

#include <linux/list.h>
#include "latency/parallelism.h"

/* No sample stands for more than this many usual periods. */
#define MAX_SPAN_PERIODS	3
/* How far the records must be ahead of tracker__parallelism(), in usual periods. */
#define LOOKAHEAD_PERIODS	(4ULL * MAX_SPAN_PERIODS)

#define NO_CPU			(~0U)

struct tracker {
	struct parallelism	counts;
	/* With switches, a thread runs until its switch-out. Without, while it is being sampled. */
	bool			has_switches;
	/* The usual time between samples. */
	u64			period;

	/* By their numbers. An entry is NULL until its CPU has had a record. */
	struct tracked_cpu	**cpus;
	size_t			capacity, nr_cpus;
	/* The busy CPUs: those that need another sample to stay so, oldest first, and the rest. */
	struct list_head	expiring, awaiting_switch;
	/* The CPUs that were busy at a loss and have had no record since; and from when any was. */
	u32			nr_unknown;
	u64			unknown_since;
	/* The clock speed that was last measured on any CPU, or 0. */
	double			ns_per_cycle;
};

void tracker__init(struct tracker *tracker, bool has_switches, u64 period);
void tracker__exit(struct tracker *tracker);

/* In all of these, @id is the CPU's number. A sample stands for @span nanoseconds, or @cycles. */
void tracker__sample(struct tracker *tracker, u32 id, u64 time, struct scoped_tid who, u64 span);
void tracker__cycles(struct tracker *tracker, u32 id, u64 time, struct scoped_tid who, u64 cycles);
void tracker__switch_in(struct tracker *tracker, u32 id, u64 time, struct scoped_tid who);
void tracker__switch_out(struct tracker *tracker, u32 id, u64 time, struct scoped_tid who);
void tracker__thread_exit(struct tracker *tracker, u32 id, u64 time, u32 tid);

/* Call at the start of a gap: the CPU loses @nr_lost records between those at @from and @to. */
void tracker__gap(struct tracker *tracker, u32 id, u64 from, u64 to, u64 nr_lost);
/* Call for a LOST record. From then on, a thread counts only once a new record shows it. */
void tracker__reset(struct tracker *tracker, u64 time);

/*
 * The parallelism of a sample, whose @id may be NO_CPU; 0 for the idle task. The tracker must
 * have had the records up to LOOKAHEAD_PERIODS after @time.
 */
u32 tracker__parallelism(struct tracker *tracker, u32 id, u64 time, struct scoped_tid who);
/* Call after the last record, which is at @time, to complete the times in @counts. */
void tracker__finish(struct tracker *tracker, u64 time);

#endif /* __PERF_LATENCY_TRACKER_H */
