/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tells the main thread when a process of -p, or a thread of -t, has exited. The events
 * do not: they hang up only when the children that inherited them have exited too.
 */
#ifndef __PERF_SNAPSHOT_TARGETS_H
#define __PERF_SNAPSHOT_TARGETS_H

#include <sys/types.h>

struct target;

struct targets {
	struct loop		*loop;
	struct target_watch	*all;
	int			nr, nr_ended;
	/* The first task whose end is in no snapshot yet, or 0. The caller clears it. */
	pid_t			ended_pid;
};

/* Watches nothing before Linux 5.3, and no thread before 6.9. Returns 0 or a negative errno. */
int targets__watch(struct targets *targets, const struct target *target, struct loop *loop);
void targets__exit(struct targets *targets);

#endif /* __PERF_SNAPSHOT_TARGETS_H */
