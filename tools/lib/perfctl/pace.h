/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/*
 * The pace is the time, in nanoseconds, of a fixed chain of multiplications. It shows
 * a CPU's clock speed even in a VM, where that drifts by more than the changes that
 * perf batch diff looks for. It is stored in files, so the chain must stay as it is.
 */
#ifndef PERFCTL_PACE_H
#define PERFCTL_PACE_H

#include <stdint.h>
#include <time.h>

#define PERFCTL_PACE_PERIOD	5000000
#define PERFCTL_PACE_STEPS	1000

struct perfctl_pace {
	uint64_t	measured_at;
	uint32_t	ns;
};

static inline uint64_t perfctl_now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

/* The better of two, as one may be interrupted. */
static inline void perfctl_pace__update(struct perfctl_pace *pace, uint64_t now)
{
	if (now - pace->measured_at < PERFCTL_PACE_PERIOD)
		return;
	pace->measured_at = now;
	pace->ns = UINT32_MAX;
	for (int i = 0; i < 2; i++) {
		uint64_t start = perfctl_now(), ns;
		uint32_t link = start;

		for (int step = 0; step < PERFCTL_PACE_STEPS; step++) {
			link = link * link + 1;
			__asm__ volatile("" : "+r"(link));
		}
		ns = perfctl_now() - start;
		if (ns < pace->ns)
			pace->ns = ns;
	}
}

#endif /* PERFCTL_PACE_H */
