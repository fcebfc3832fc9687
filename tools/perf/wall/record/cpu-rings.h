/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The perf events of each CPU, none of which is in the file. The BPF programs have the kernel write
 * stacks to one ring. Another has the whole machine's records of tasks and mappings, so that no
 * burst of stacks can crowd those out, and the bell. No event belongs to a task, because the kernel
 * would then switch it along with the task.
 */
#ifndef __PERF_WALL_RECORD_CPU_RINGS_H
#define __PERF_WALL_RECORD_CPU_RINGS_H

#include <sys/types.h>
#include "common/ring.h"
#include "wall/record/program.h"

struct evsel;

enum { RING__STACKS, RING__TASKS, NR_CPU_RINGS };

/* The start of a sample in either ring, and the end of any other record. */
struct ring_origin {
	u32	pid, tid;
	u64	time;
};

struct cpu_events {
	struct ring_cursor	rings[NR_CPU_RINGS];
	int			fds[SCHED_NR_OUTPUTS], clock_fd;
	struct bpf_link		*clock;
	/* The clock's period, and how many samples it has given with that. */
	u64			period, nr_samples;
	/* See common/hotplug.h. 0 if the CPU has no events. */
	ino_t			generation;
	/* Lost stacks: the sum of the kernel's LOST records, and how many the file knows of. */
	u64			nr_reported, nr_told;
};

struct cpu_rings {
	struct program		*program;
	struct cpu_events	*cpus;
	/* It is never opened, and serves to parse the samples of stacks. */
	struct evsel		*stacks;
	struct perf_event_attr	tasks, clock;
	size_t			sizes[NR_CPU_RINGS];
	/* Readable when a ring wants to be read. */
	int			epoll_fd;
	int			sysfs_fd;
};

/* @clock has the rate of CPU samples. Returns 0 or a negative errno. Call the last in any case. */
int cpu_rings__open(struct cpu_rings *rings, struct program *program,
		    const struct perf_event_attr *clock, bool with_build_ids);
/* Opens the events of CPUs that have been offline. Their rings must have been read. */
bool cpu_rings__reopen(struct cpu_rings *rings);
void cpu_rings__set_clocks(struct cpu_rings *rings, bool on);
/*
 * Draws a new period for each clock that has had its last for some samples. A program's timers
 * would otherwise fall into step with it, and it would sample the same moments of their rhythm.
 */
void cpu_rings__shake_clocks(struct cpu_rings *rings);
/* The stacks that the CPU has dropped, and that the file does not know of. They count as told. */
u64 cpu_rings__take_losses(struct cpu_rings *rings, int cpu);
void cpu_rings__close(struct cpu_rings *rings);

#endif /* __PERF_WALL_RECORD_CPU_RINGS_H */
