/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One --snapshot-on-pressure: a trigger of the kernel's pressure stall information, which its
 * Documentation/accounting/psi.rst describes. One on a cgroup follows that cgroup's path. Main
 * thread only.
 */
#ifndef __PERF_SNAPSHOT_TRIGGER_PRESSURE_H
#define __PERF_SNAPSHOT_TRIGGER_PRESSURE_H

#include "snapshot/resume/cgroups.h"
#include "snapshot/trigger/values.h"

struct pressure_trigger {
	/* The owner sets these two, with -1 for the descriptor. That signals EPOLLPRI. */
	struct watch		watch;
	const char		*name;

	struct loop		*loop;
	struct pressure_limit	limit;
	/* In microseconds, as the kernel has them. */
	u32			window, threshold;
	/* The stall time since boot, as of the last signal. */
	u64			last_total;

	/* The cgroup's path below the mount point, or NULL for the whole machine. */
	const char		*cgroup;
	struct cgroup_watch	cgroups;
	/* 0, or why that cgroup cannot be watched at present. */
	int			err;
	u64			next_poll;
};

/* Adds it to @loop, and prints what goes wrong. Close it either way, as often as you like. */
int pressure_trigger__open(struct pressure_trigger *trigger, const struct pressure_limit *limit,
			   struct loop *loop);
void pressure_trigger__close(struct pressure_trigger *trigger);

/* Call when it has signalled. False if there was no such stall. */
bool pressure_trigger__confirm(struct pressure_trigger *trigger);
/* Call on EPOLLERR. */
void pressure_trigger__removed(struct pressure_trigger *trigger);
/* Call often. It does nothing, unless no event would tell of its cgroup. */
void pressure_trigger__poll(struct pressure_trigger *trigger, u64 now);
/* Logs what it is waiting for, if anything. */
void pressure_trigger__log_wait(const struct pressure_trigger *trigger);

#endif /* __PERF_SNAPSHOT_TRIGGER_PRESSURE_H */
