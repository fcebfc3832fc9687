/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_DUMP_GATE_H
#define __PERF_SNAPSHOT_DUMP_GATE_H

#include <semaphore.h>
#include <stdbool.h>

/* Lets the recorder pause a dump, and never makes it wait for the dump's thread. */
struct gate {
	bool	closed;
	sem_t	opened;
};

static inline void gate__init(struct gate *gate)
{
	gate->closed = false;
	sem_init(&gate->opened, 0, 0);
}

static inline void gate__set(struct gate *gate, bool closed)
{
	if (__atomic_exchange_n(&gate->closed, closed, __ATOMIC_RELAXED) && !closed)
		sem_post(&gate->opened);
}

static inline void gate__pass(struct gate *gate)
{
	while (__atomic_load_n(&gate->closed, __ATOMIC_RELAXED))
		sem_wait(&gate->opened);
}

#endif /* __PERF_SNAPSHOT_DUMP_GATE_H */
