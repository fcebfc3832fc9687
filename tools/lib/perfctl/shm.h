/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* The library's end of perf's shared memory. Once it is attached, any thread may write rows. */
#ifndef PERFCTL_SHM_H
#define PERFCTL_SHM_H

#include <stdbool.h>
#include "abi.h"

/* The sizes are private copies, as other processes can overwrite the shared ones. */
struct perfctl_shm {
	struct perfctl_shared	*shared;
	uint32_t		nr_events, nr_words, nr_slots;
	/* A writer wakes perf once in wake_mask + 1 rows. */
	uint32_t		wake_mask;
	uint8_t			group_size[PERFCTL_MAX_EVENTS];
};

/* Maps the memory that the environment names. False if there is none that fits this version. */
bool perfctl_shm__attach(struct perfctl_shm *shm);

/*
 * Returns a free slot, or NULL if perf has fallen behind. The caller fills all of the row
 * but its state, commits it, and then wakes perf if *@wake is set.
 */
struct perfctl_row *perfctl_shm__reserve(const struct perfctl_shm *shm, bool *wake);

static inline void perfctl_shm__commit(struct perfctl_row *row)
{
	__atomic_store_n(&row->state, PERFCTL_SLOT_READY, __ATOMIC_RELEASE);
}

static inline void perfctl_shm__count_loss(const struct perfctl_shm *shm, enum perfctl_loss loss)
{
	__atomic_add_fetch(&shm->shared->lost[loss], 1, __ATOMIC_RELAXED);
}

#endif /* PERFCTL_SHM_H */
