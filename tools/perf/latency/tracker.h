/* SPDX-License-Identifier: GPL-2.0 */
/* Works out who ran when, from what each CPU's records show. */
#ifndef __PERF_LATENCY_TRACKER_H
#define __PERF_LATENCY_TRACKER_H

#include <linux/list.h>
#include "latency/parallelism.h"

/* No sample stands for more than this many usual periods. */
#define MAX_SPAN_PERIODS	3
/* How far the records must run ahead of the questions, in usual periods. */
#define LOOKAHEAD_PERIODS	(4ULL * MAX_SPAN_PERIODS)

#define NO_CPU			(~0U)

struct tracked_cpu;

/*
 * A cpu runs one thread at a time. It is a CPU, or if the records name none, a
 * thread. Records come in the order of time. A tid of 0 is idle.
 */
struct tracker {
	struct parallelism		counts;
	/* With switches, a thread runs until one ends that. Without, as long as it is sampled. */
	bool			has_switches;
	/* The usual time between samples. */
	u64			period;

	struct tracked_cpu		**cpus;
	u32			capacity, nr_cpus;
	/* The cpus with a thread: those that need new evidence, oldest first, and the rest. */
	struct list_head	expiring, awaiting_switch;
	/* Lanes whose thread a loss took away, with no record after; since when there are any. */
	u32			nr_unknown;
	u64			unknown_since;
	/* The latest that any cpu has shown; 0 before that. */
	double			ns_per_cycle;
};

void tracker__init(struct tracker *tracker, bool has_switches, u64 period);
void tracker__exit(struct tracker *tracker);

/* A sample that stands for @span nanoseconds, or for @cycles. */
void tracker__sample(struct tracker *tracker, u32 id, u64 time, struct scoped_tid who, u64 span);
void tracker__cycles(struct tracker *tracker, u32 id, u64 time, struct scoped_tid who, u64 cycles);
void tracker__switch_in(struct tracker *tracker, u32 id, u64 time, struct scoped_tid who);
void tracker__switch_out(struct tracker *tracker, u32 id, u64 time, struct scoped_tid who);
void tracker__thread_exit(struct tracker *tracker, u32 id, u64 time, u32 tid);

/* Just after a cpu's last record before a loss: the next comes at @to, with @nr_lost between. */
void tracker__gap(struct tracker *tracker, u32 id, u64 from, u64 to, u64 nr_lost);
/* A LOST record. From here on, a thread counts only if there is new evidence of it. */
void tracker__reset(struct tracker *tracker, u64 time);

/* All records up to the lookahead past @time must have been told. 0 for idle. */
u32 tracker__parallelism(struct tracker *tracker, u32 id, u64 time, struct scoped_tid who);
/* After the last record, which is at @time. The counts then has all of the time. */
void tracker__finish(struct tracker *tracker, u64 time);

#endif /* __PERF_LATENCY_TRACKER_H */
