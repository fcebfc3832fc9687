/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef PERFCTL_LINK_H
#define PERFCTL_LINK_H

#include <stdbool.h>
#include "abi.h"

/* This process's way to perf. The sizes are copies, as other processes share the memory. */
struct perfctl_link {
	struct perfctl_shared	*shared;
	uint32_t		nr_events, nr_words, nr_slots;
	/* perf is woken once in this many rows, plus one. */
	uint32_t		bell_mask;
	uint8_t			group_size[PERFCTL_MAX_EVENTS];
};

bool perfctl_link__attach(struct perfctl_link *link);

/* NULL if perf has fallen behind. The caller fills all of the row but its state. */
struct perfctl_row *perfctl_link__reserve(const struct perfctl_link *link, bool *wake);

static inline void perfctl_link__commit(struct perfctl_row *row)
{
	__atomic_store_n(&row->state, PERFCTL_SLOT_READY, __ATOMIC_RELEASE);
}

static inline void perfctl_link__lose(const struct perfctl_link *link, enum perfctl_loss loss)
{
	__atomic_add_fetch(&link->shared->lost[loss], 1, __ATOMIC_RELAXED);
}

#endif /* PERFCTL_LINK_H */
