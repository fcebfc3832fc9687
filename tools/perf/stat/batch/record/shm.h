/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The sealed memfd that perf shares with programs that use libperfctl. The main thread sets
 * it up; while the collector thread runs, only that thread reads it.
 */
#ifndef __PERF_STAT_BATCH_RECORD_SHM_H
#define __PERF_STAT_BATCH_RECORD_SHM_H

#include "stat/batch/record/ring.h"

struct batch_shm {
	struct batch_ring	ring;
	int			fd;
	size_t			size;
	/* If libperfctl cannot count perf's events, the reason. */
	const char		*refusal;
};

/* The size for rows, without --batch-buffer. */
u64 batch_shm__default_size(void);
/* Returns 0 or a negative errno. */
int batch_shm__init(struct batch_shm *shm, u64 buffer);
void batch_shm__exit(struct batch_shm *shm);

/* Sets whether children that are forked from here on inherit the memory. */
void batch_shm__share(struct batch_shm *shm, bool shared);
/* Returns true if some program still has the memory mapped. */
bool batch_shm__unmap(struct batch_shm *shm);
void batch_shm__count_losses(const struct batch_shm *shm, struct batch_losses *losses);

#endif /* __PERF_STAT_BATCH_RECORD_SHM_H */
