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
struct who {
	u32	tid;
	u64	scope;
};

struct runner {
	struct who	who;
	struct scope	*scope;
	unsigned int	refs;
	/* A migration can show it on two CPUs for a moment. It counts once. */
	int		nr_cpus;
};

/*
 * The scopes that are counted on one CPU. A start or an end that is only estimated can
 * put several threads there for a moment, but a scope gets no more than one from it.
 */
struct census_cpu {
	struct cpu_user {
		struct scope	*scope;
		int		nr_threads;
	}	*users;
	u32	nr_users, capacity;
};

/* Changes are told ahead of time and in any order. Questions come in the order of time. */
struct census {
	struct hashmap	runners, scopes;
	/* In front of the first, as every sample looks its thread up. */
	struct runner	*recent[NR_RECENT];
	/* The changes still to come. */
	struct heap	edges;
	/* CPUs whose records are being lost. */
	int		nr_blind;
	/* Up to @clock: the time in which any thread ran, and else in which a CPU was blind. */
	u64		clock, running_time, blind_time;
	int		nr_running;
	bool		out_of_memory;
};

enum edge_sign {
	EDGE__END	= -1,
	EDGE__START	= 1,
};

void census__init(struct census *census);
void census__exit(struct census *census);

/* NULL if memory is short. */
struct runner *census__get(struct census *census, struct who who);
void census__put(struct census *census, struct runner *runner);

void census__edge(struct census *census, struct census_cpu *cpu, struct runner *runner,
		  enum edge_sign sign, u64 time);
/* It started within @span before its first sample at @time, or ended so after its last. */
void census__vague_edge(struct census *census, struct census_cpu *cpu, struct runner *runner,
			enum edge_sign sign, u64 time, u64 span);
void census__blind(struct census *census, u64 from, u64 to);

/* Applies the changes up to @time, before which there will be no more questions. */
void census__advance(struct census *census, u64 time);
/* With @who itself, which is known to run, and on @cpu unless that is NULL. 0 for idle. */
u32 census__count(struct census *census, u64 time, struct who who, const struct census_cpu *cpu,
		  u32 nr_cpus);

#endif /* __PERF_LATENCY_PARALLELISM_H */
