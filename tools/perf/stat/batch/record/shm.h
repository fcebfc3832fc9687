/* SPDX-License-Identifier: GPL-2.0 */
/* What perf sets up for the programs that use libperfctl. */
#ifndef __PERF_STAT_BATCH_RECORD_SHM_H
#define __PERF_STAT_BATCH_RECORD_SHM_H

#include "stat/batch/record/ring.h"

struct evlist;
struct target;

struct batch_shm {
	struct batch_ring	ring;
	int			fd;
	size_t			size;
	/* Why no events are on offer. */
	const char		*refusal;
};

/* These return 0 or a negative errno. */
int batch_shm__init(struct batch_shm *shm, u64 buffer);
/* The events must be open, as opening settles their attributes. */
int batch_shm__choose_events(struct batch_shm *shm, struct evlist *evlist,
			     struct target *target, bool stored);
void batch_shm__exit(struct batch_shm *shm);

/* Whether the children forked from now on get it. */
void batch_shm__share(struct batch_shm *shm, bool shared);
/* Unmaps the memory. True if some program still has it. */
bool batch_shm__unmap(struct batch_shm *shm);
void batch_shm__count_losses(const struct batch_shm *shm, struct batch_losses *losses);

#endif /* __PERF_STAT_BATCH_RECORD_SHM_H */
