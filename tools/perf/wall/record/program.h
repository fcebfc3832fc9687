/* SPDX-License-Identifier: GPL-2.0 */
/* Loads and attaches the BPF programs of --wall, and keeps their settings up to date. */
#ifndef __PERF_WALL_RECORD_PROGRAM_H
#define __PERF_WALL_RECORD_PROGRAM_H

#include "sched/bpf.h"
#include "wall/record/targets.h"

struct program_config {
	struct wall_target	*target;
	/* The bytes of each CPU's ring of events: a power of two. */
	size_t			ring_size;
	bool			takes_every_stack, copies_stacks;
};

struct program {
	struct program_config	config;
	struct sched_bpf	*bpf;
	int			nr_cpus;
	/* Both are mapped. Each CPU has @ring_length of the events. */
	struct sched_cpu	*cpus;
	struct sched_event	*events;
	u32			ring_length;
	/* What CLOCK_MONOTONIC is ahead of the kernel's own, in a time namespace. */
	s64			clock_offset;
	/* The stacks of short waits since the period was last set, and when that was. */
	u64			nr_short, counted_since;
};

/* Returns 0, or -EOPNOTSUPP with nothing to free. */
int program__init(struct program *program, const struct program_config *config);
void program__exit(struct program *program);

/* The time on the clock of the events. */
u64 program__now(const struct program *program);
/* Has the next roll call add the task with this SCHED_NAMED_ key. */
int program__name(struct program *program, u32 key, bool awaits_exec);
/* Whether tasks have come or gone since the last call, or the cgroup has been made anew. */
bool program__cgroup_has_changed(struct program *program);
/* Call often. It bounds the rate of stacks. */
void program__adjust(struct program *program, u64 now);

#endif /* __PERF_WALL_RECORD_PROGRAM_H */
