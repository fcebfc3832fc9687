/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* One thread's own copy of the events that perf chose. Only that thread may read them. */
#ifndef PERFCTL_COUNTERS_H
#define PERFCTL_COUNTERS_H

#include "shm.h"
#include "speed-probe.h"

struct perf_event_mmap_page;

struct perfctl_counters {
	uint32_t			nr_open;
	int				fds[PERFCTL_MAX_EVENTS];
	/* For reads from user space. They are mapped for all of a group or for none of it. */
	struct perf_event_mmap_page	*pages[PERFCTL_MAX_EVENTS];
};

/* Returns 0 or a negative errno. */
int perfctl_counters__open(struct perfctl_counters *counters, const struct perfctl_shm *shm);
/* A forked child passes false: it has inherited the descriptors, but not the pages. */
void perfctl_counters__close(struct perfctl_counters *counters, bool unmap);
/* Fills shm->nr_words words. May change errno. */
void perfctl_counters__read(const struct perfctl_counters *counters,
			    const struct perfctl_shm *shm, uint64_t *words);

/*
 * Fills a reading: the counters' words, and then the time. The clock is always read first, so
 * that it and the counters span equal times.
 */
static inline void perfctl_counters__take(const struct perfctl_counters *counters,
					  const struct perfctl_shm *shm, uint64_t *reading)
{
	reading[shm->nr_words] = perfctl_now();
	perfctl_counters__read(counters, shm, reading);
}

#endif /* PERFCTL_COUNTERS_H */
