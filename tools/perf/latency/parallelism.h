/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counts the running threads of each scope as time passes. The tracker adds the times at which
 * threads start and stop, ahead of time and in any order. They are applied in the order of
 * time, as the report asks for each sample's parallelism.
 */
#ifndef __PERF_LATENCY_PARALLELISM_H
#define __PERF_LATENCY_PARALLELISM_H

#include "common/heap.h"
#include "util/hashmap.h"

/* The size of the cache of threads. */
#define NR_RECENT 1024
/* The span of a start or a stop whose time is known. */
#define EXACT 0

/* A thread, and the scope in which it is counted: a pid, a cgroup id, or 0 for all threads. */
struct scoped_tid {
	u32	tid;
	u64	scope;
};

/* A thread that is running, or that has a start or a stop pending. */
struct active_thread {
	struct scoped_tid	who;
	struct scope		*scope;
	unsigned int		refs;
	/* A migration can show it on two CPUs for a moment. It counts once. */
	int			nr_cpus;
};

/*
 * The scopes that have a thread on one CPU. Estimated starts and stops can put several threads
 * there for a moment, but a CPU adds no more than one to a scope's count. The owner frees @users.
 */
struct cpu_scopes {
	struct cpu_user {
		struct scope	*scope;
		int		nr_threads;
	}	*users;
	size_t	nr_users, capacity;
};

enum gap_part {
	GAP__LOSING,
	/* The middle of a gap that is much longer than its lost records would fill. */
	GAP__MOSTLY_IDLE,
	NR_GAP_PARTS,
};

/* How a thread has lately run, at its samples in which no CPU was losing records. */
struct habit {
	/* A bit for each of those: whether others of its scope ran too. */
	u64	had_company;
	/* @company is how many did, the last time that any did. */
	u32	tid, company;
};

struct parallelism {
	/* Of struct active_thread by tid, and of struct scope by its id, cut to a long. */
	struct hashmap		threads, scopes;
	/* A cache of @threads, since every sample looks up its thread. */
	struct active_thread	*recent[NR_RECENT];
	/* By tid, likewise. These outlast a thread's stops. */
	struct habit		habits[NR_RECENT];
	/* The starts and stops that are not yet applied. */
	struct heap		pending;
	/* The threads that are running in any scope, and the CPUs in each part of a gap. */
	int			nr_running, nr_in_gap[NR_GAP_PARTS];
	/* Up to @clock: the time in which any thread ran, and of the rest, the time in gaps. */
	u64			clock, running_time, gap_time;
	/* Set by any function that lacked memory. The counts are then wrong. */
	bool			out_of_memory;
};

enum thread_change {
	THREAD__STOPS	= -1,
	THREAD__STARTS	= 1,
};

void parallelism__init(struct parallelism *counts);
void parallelism__exit(struct parallelism *counts);

/* Take and drop a reference to a thread. The first returns NULL if memory is short. */
struct active_thread *parallelism__get(struct parallelism *counts, struct scoped_tid who);
void parallelism__put(struct parallelism *counts, struct active_thread *thread);

/*
 * @thread starts or stops on @cpu at @time. Unless @span is EXACT, @time is that of its first or
 * last sample, and it starts within @span before that, or stops within @span after it.
 */
void parallelism__add(struct parallelism *counts, struct cpu_scopes *cpu,
		      struct active_thread *thread, enum thread_change change, u64 time, u64 span);
/* One CPU's records are, or may be, missing for that time. */
void parallelism__add_gap(struct parallelism *counts, u64 from, u64 to, enum gap_part part);

/* Applies all that is pending up to @time. No count can then be had for an earlier time. */
void parallelism__advance(struct parallelism *counts, u64 time);
/*
 * How many threads of @who's scope run at @time, on a machine with @nr_cpus. @who itself counts,
 * and occupies @cpu unless that is NULL. Returns 0 for the idle task.
 */
u32 parallelism__count(struct parallelism *counts, u64 time, struct scoped_tid who,
		       const struct cpu_scopes *cpu, u32 nr_cpus);

#endif /* __PERF_LATENCY_PARALLELISM_H */
