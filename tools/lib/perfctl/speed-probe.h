/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/*
 * The speed probe times a fixed chain of multiplications. That shows a CPU's clock speed
 * even in a VM, where it drifts by more than the changes that perf batch diff looks for. The
 * result is stored in files, so the chain must stay as it is. Each thread has its own probe.
 */
#ifndef PERFCTL_SPEED_PROBE_H
#define PERFCTL_SPEED_PROBE_H

#include <stdint.h>
#include <time.h>

#define PERFCTL_PROBE_PERIOD	5000000
#define PERFCTL_PROBE_STEPS	1000

struct perfctl_speed_probe {
	uint64_t	measured_at;
	uint32_t	ns;
};

static inline uint64_t perfctl_now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

/* If the result is too old, takes the better of two runs, as one may be interrupted. */
static inline void perfctl_speed_probe__update(struct perfctl_speed_probe *probe, uint64_t now)
{
	if (now - probe->measured_at < PERFCTL_PROBE_PERIOD)
		return;
	probe->measured_at = now;
	probe->ns = UINT32_MAX;
	for (int i = 0; i < 2; i++) {
		uint64_t start = perfctl_now(), ns;
		uint32_t chain = start;

		for (int step = 0; step < PERFCTL_PROBE_STEPS; step++) {
			chain = chain * chain + 1;
			__asm__ volatile("" : "+r"(chain));
		}
		ns = perfctl_now() - start;
		if (ns < probe->ns)
			probe->ns = ns;
	}
}

#endif /* PERFCTL_SPEED_PROBE_H */
