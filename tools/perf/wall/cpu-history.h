/* SPDX-License-Identifier: GPL-2.0 */
/* The threads that last ran on each CPU, to tell which of them kept a runnable thread waiting. */
#ifndef __PERF_WALL_CPU_HISTORY_H
#define __PERF_WALL_CPU_HISTORY_H

#include "wall/thread.h"

#define WALL_HISTORY_LENGTH	(1 << 15)
/* A wait that is not taken apart in full is looked at in so many places. */
#define WALL_SPLIT_PROBES	8

struct wall_cpu_history {
	/* A ring, which has had @nr entries. Each thread ran until the next entry's time. */
	struct wall_run {
		u64				since;
		const struct wall_thread	*thread;
	} *runs;
	size_t	capacity;
	u64	nr;
};

/* All zeroes is empty. */
struct wall_cpu_histories {
	struct wall_cpu_history	*cpus;
	size_t			nr_cpus;
	/* The file has every switch on a CPU for which a recorded thread is waiting. */
	bool			is_exact;
	/*
	 * With long queues, the parts of waits grow as the square of the threads. So only this many
	 * more are given one by one for waits that have over WALL_SPLIT_PROBES.
	 */
	u64			parts_left;
};

/* For @ns of the wait @span, @other had the CPU. NULL if the history does not say who. */
typedef void wall_part_fn(void *ctx, const struct wall_span *span, const struct wall_thread *other,
			  u64 ns);

void wall_cpu_histories__exit(struct wall_cpu_histories *histories);
void wall_cpu_histories__switch(struct wall_cpu_histories *histories, int cpu, u64 time,
				const struct wall_thread *prev, const struct wall_thread *next);
/* Calls @take for each part of a wait for a CPU. */
void wall_cpu_histories__split(struct wall_cpu_histories *histories, const struct wall_span *span,
			       wall_part_fn *take, void *ctx);
/* Who had the CPU at that moment of the wait, or NULL. */
const struct wall_thread *wall_cpu_histories__holder(const struct wall_cpu_histories *histories,
						     const struct wall_span *span, u64 time);

#endif /* __PERF_WALL_CPU_HISTORY_H */
