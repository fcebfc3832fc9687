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
	bool			regions_wanted;
	/* 0 for an event that leads no group. */
	uint8_t			group_size[PERFCTL_MAX_EVENTS];
};

/* Maps the memory that the environment names. False if there is none that fits this version. */
bool perfctl_shm__attach(struct perfctl_shm *shm);

/*
 * Returns a free slot, or NULL if perf has fallen behind. The caller fills all of the row
 * but its state, commits it, and then wakes perf if *@wake is set.
 */
struct perfctl_row *perfctl_shm__reserve(const struct perfctl_shm *shm, bool *wake);

/* Fills a row's words from two readings. */
static inline void perfctl_shm__subtract(const struct perfctl_shm *shm, uint64_t *change,
					 const uint64_t *before, const uint64_t *after)
{
	for (uint32_t i = 0, at = 0; i < shm->nr_events; i += shm->group_size[i]) {
		uint32_t end = at + PERFCTL_WORD_COUNTS + shm->group_size[i];

		change[at] = before[at] ? after[at] : 0;
		while (++at < end)
			change[at] = after[at] - before[at];
	}
}

/* Notes that the process has written from @from up to @to. True if that may have faulted. */
bool perfctl_shm__note_written(const struct perfctl_shm *shm, const void *from, const void *to);
/* For a forked child, which inherits the mapping but faults on each page again. */
void perfctl_shm__forget_written(void);

static inline void perfctl_shm__commit(struct perfctl_row *row)
{
	__atomic_store_n(&row->state, PERFCTL_SLOT_READY, __ATOMIC_RELEASE);
}

static inline void perfctl_shm__count_loss(const struct perfctl_shm *shm, enum perfctl_loss loss)
{
	__atomic_add_fetch(&shm->shared->lost[loss], 1, __ATOMIC_RELAXED);
}

#endif /* PERFCTL_SHM_H */
