/* SPDX-License-Identifier: GPL-2.0 */
/* Lets the main thread pause a dump's thread, without ever having to wait for it. */
#ifndef __PERF_SNAPSHOT_DUMP_PAUSE_H
#define __PERF_SNAPSHOT_DUMP_PAUSE_H

#include <semaphore.h>
#include <stdbool.h>

struct dump_pause {
	bool	paused;
	sem_t	resumed;
};

static inline void dump_pause__set(struct dump_pause *pause, bool paused)
{
	if (__atomic_exchange_n(&pause->paused, paused, __ATOMIC_RELAXED) && !paused)
		sem_post(&pause->resumed);
}

/* For the dump's thread: returns at once, unless it is paused. */
static inline void dump_pause__wait(struct dump_pause *pause)
{
	while (__atomic_load_n(&pause->paused, __ATOMIC_RELAXED))
		sem_wait(&pause->resumed);
}

#endif /* __PERF_SNAPSHOT_DUMP_PAUSE_H */
