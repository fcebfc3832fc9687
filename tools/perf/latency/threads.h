/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the lookahead remembers of each thread, for records that leave something out: its scope,
 * which no switch names in full, and a CPU number of its own if the recording names no CPUs.
 */
#ifndef __PERF_LATENCY_THREADS_H
#define __PERF_LATENCY_THREADS_H

#include "latency/options.h"
#include "latency/parallelism.h"

struct thread_table {
	enum latency_scope	scope;
	/* By thread id: a struct scoped_tid, and a CPU number. */
	struct hashmap		known, own_cpus;
	/* How many numbers there are, and those that exited threads have given back. */
	u32			nr_cpus, *free_cpus;
	size_t			nr_free_cpus, capacity;
	bool			out_of_memory;
};

void thread_table__init(struct thread_table *table, enum latency_scope scope);
void thread_table__exit(struct thread_table *table);

/* In these, @id is the thread's tid, or in a PID namespace the id that tracepoints give it. */
void thread_table__add(struct thread_table *table, u32 id, struct scoped_tid who);
/* NULL if it is not known. */
const struct scoped_tid *thread_table__find(const struct thread_table *table, u32 id);
/* Likewise, but an unknown thread is taken to be its own process, or alone in a cgroup. */
struct scoped_tid thread_table__guess(const struct thread_table *table, u32 id);

/* A number that no other live thread has. They are reused, and so stay small. */
u32 thread_table__own_cpu(struct thread_table *table, u32 tid);
void thread_table__remove(struct thread_table *table, u32 tid);

#endif /* __PERF_LATENCY_THREADS_H */
