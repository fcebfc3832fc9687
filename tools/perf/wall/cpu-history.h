/* SPDX-License-Identifier: GPL-2.0 */
/* The threads that last ran on one CPU, to tell which of them kept a runnable thread waiting. */
#ifndef __PERF_WALL_CPU_HISTORY_H
#define __PERF_WALL_CPU_HISTORY_H

#include "wall/timeline.h"

#define WALL_HISTORY_LENGTH 512

/* All zeroes is an empty history. */
struct wall_cpu_history {
	/* A ring, which has had @nr entries. Each thread ran until the next entry's time. */
	struct {
		u64				since;
		const struct wall_thread	*thread;
	} runs[WALL_HISTORY_LENGTH];
	u64	nr;
};

/* For @ns of the wait @span, @other had the CPU. NULL if the history does not say who. */
typedef void wall_part_fn(void *ctx, const struct wall_span *span, const struct wall_thread *other,
			  u64 ns);

void wall_cpu_history__switch(struct wall_cpu_history *history, u64 time,
			      const struct wall_thread *prev, const struct wall_thread *next);
/* Calls @take for each part of a wait for this CPU. @history may be NULL. */
void wall_cpu_history__split(const struct wall_cpu_history *history, const struct wall_span *span,
			     wall_part_fn *take, void *ctx);

#endif /* __PERF_WALL_CPU_HISTORY_H */
