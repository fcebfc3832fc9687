/* SPDX-License-Identifier: GPL-2.0 */
/* Who had one CPU lately, to tell who kept a runnable thread waiting. */
#ifndef __PERF_WALL_CPU_HISTORY_H
#define __PERF_WALL_CPU_HISTORY_H

#include "wall/timeline.h"

#define WALL_HISTORY_LENGTH 512

struct wall_cpu_history {
	struct {
		u64				since;
		const struct wall_thread	*thread;
	} turns[WALL_HISTORY_LENGTH];
	u64	nr;
};

void wall_cpu_history__switch(struct wall_cpu_history *holders, u64 time, const struct wall_thread *prev,
			  const struct wall_thread *next);
/* Gives the span's time out in parts. A part's holder is NULL if it is not known. */
void wall_cpu_history__charge(const struct wall_cpu_history *holders, const struct wall_span *span,
			  void (*charge)(void *ctx, const struct wall_span *span,
					 const struct wall_thread *holder, u64 ns), void *ctx);

#endif /* __PERF_WALL_CPU_HISTORY_H */
