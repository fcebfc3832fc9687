/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/*
 * The tree of regions in one thread's open batch. Only that thread may use it. A reading here
 * is the counters' words, followed by the time.
 */
#ifndef PERFCTL_REGIONS_H
#define PERFCTL_REGIONS_H

#include "counters.h"

struct perfctl_regions;

/*
 * Makes the tree in the middle of a batch that began at the reading @start, and keeps that
 * work out of the batch. @scratch has room for a reading. Release the result with free().
 */
struct perfctl_regions *perfctl_regions__new(const struct perfctl_shm *shm,
					     const struct perfctl_counters *counters,
					     const uint64_t *start, uint64_t *scratch);
/* Empties the tree, for a batch that began at the reading @start. */
void perfctl_regions__reset(struct perfctl_regions *regions, const uint64_t *start);

/* These return 0 or a negative errno, and count their failures. */
int perfctl_regions__enter(struct perfctl_regions *regions, const char *name);
int perfctl_regions__leave(struct perfctl_regions *regions);

/* Takes the marks' cost out of the batch's last reading, and ends the open regions there. */
void perfctl_regions__close(struct perfctl_regions *regions, uint64_t *end);
/*
 * Writes a row for each region of the batch with these readings, or counts them all as lost
 * if the batch itself was not @written.
 */
void perfctl_regions__write(const struct perfctl_regions *regions, uint32_t tid,
			    const uint64_t *start, const uint64_t *end, bool written);

#endif /* PERFCTL_REGIONS_H */
