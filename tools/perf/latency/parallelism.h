/* SPDX-License-Identifier: GPL-2.0 */
/* How many threads of each scope run, as time passes. */
#ifndef __PERF_LATENCY_PARALLELISM_H
#define __PERF_LATENCY_PARALLELISM_H

#include <linux/types.h>
#include <stdbool.h>
#include "common/heap.h"
#include "util/hashmap.h"

#define NR_RECENT 1024

struct scope;

/* A thread, and what its parallelism is counted within: a pid, a cgroup, or 0 for all. */
struct scoped_tid {
	u32	tid;
	u64	scope;
};

struct active_thread {
	struct scoped_tid	who;
	struct scope	*scope;
	unsigned int	refs;
	/* A migration can show it on two CPUs for a moment. It counts once. */
	int		nr_cpus;
};

/*
 * The scopes that are counted on one CPU. A start or an end that is only estimated can
 * put several threads there for a moment, but a scope gets no more than one from it.
 */
struct cpu_scopes {
	struct cpu_user {
		struct scope	*scope;
		int		nr_threads;
	}	*users;
	u32	nr_users, capacity;
};

/* Changes are told ahead of time and in any order. Questions come in the order of time. */
struct parallelism {
	struct hashmap	threads, scopes;
	/* In front of the first, as every sample looks its thread up. */
	struct active_thread	*recent[NR_RECENT];
	/* The changes still to come. */
	struct heap	pending;
	/* CPUs whose records are being lost. */
	int		nr_in_gap;
	/* Up to @clock: the time in which any thread ran, and else in which a CPU was blind. */
	u64		clock, running_time, gap_time;
	int		nr_running;
	bool		out_of_memory;
};

enum thread_change {
	THREAD__STOPS	= -1,
	THREAD__STARTS	= 1,
};

void parallelism__init(struct parallelism *counts);
void parallelism__exit(struct parallelism *counts);

/* NULL if memory is short. */
struct active_thread *parallelism__get(struct parallelism *counts, struct scoped_tid who);
void parallelism__put(struct parallelism *counts, struct active_thread *thread);

void parallelism__add(struct parallelism *counts, struct cpu_scopes *cpu, struct active_thread *thread,
		  enum thread_change change, u64 time);
/* It started within @span before its first sample at @time, or ended so after its last. */
void parallelism__add_estimate(struct parallelism *counts, struct cpu_scopes *cpu, struct active_thread *thread,
			enum thread_change change, u64 time, u64 span);
void parallelism__add_gap(struct parallelism *counts, u64 from, u64 to);

/* Applies the changes up to @time, before which there will be no more questions. */
void parallelism__advance(struct parallelism *counts, u64 time);
/* With @who itself, which is known to run, and on @cpu unless that is NULL. 0 for idle. */
u32 parallelism__count(struct parallelism *counts, u64 time, struct scoped_tid who, const struct cpu_scopes *cpu,
		  u32 nr_cpus);

#endif /* __PERF_LATENCY_PARALLELISM_H */
