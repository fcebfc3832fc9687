/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turns the period of a sample of cycles into a time. The kernel varies the period to keep the
 * frequency, so after idle a sample stands for far less than the usual time. A file does not say
 * how fast each CPU ran, but three samples in a row with the same time per cycle do.
 */
#ifndef __PERF_SCHED_CYCLE_SPEED_H
#define __PERF_SCHED_CYCLE_SPEED_H

#include <linux/kernel.h>
#include <math.h>

/* 200 MHz. A CPU that seems slower than that has been idle between its samples. */
#define MAX_NS_PER_CYCLE 5.0

/* One for each CPU. It starts as all zeroes. */
struct cycle_speed {
	u64	last_at;
	double	last_ratio, ns_per_cycle;
};

/*
 * The nanoseconds that a sample at @time stands for, or 0 until a speed is known. @cycles is not
 * 0. *@latest is the speed that was last measured on any CPU, and starts as 0.
 */
static inline double cycle_speed__span(struct cycle_speed *cpu, double *latest, u64 time,
				       u64 cycles, bool is_idle)
{
	double count = (double)(s64)min_t(u64, cycles, 1ULL << 60);
	double elapsed = (double)(s64)(time - cpu->last_at), span = cpu->ns_per_cycle * count;
	double ratio;

	cpu->last_at = time;
	if (fabs(elapsed - span) < elapsed / 16) {
		cpu->last_ratio = 0;
		return span;
	}
	ratio = elapsed / count;
	if (!is_idle && ratio > 0 && ratio < MAX_NS_PER_CYCLE &&
	    fabs(ratio - cpu->last_ratio) < ratio / 16) {
		cpu->ns_per_cycle = ratio;
		*latest = ratio;
	}
	cpu->last_ratio = ratio;
	return (cpu->ns_per_cycle ?: *latest) * count;
}

#endif /* __PERF_SCHED_CYCLE_SPEED_H */
