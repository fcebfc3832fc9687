/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps the recording going when a CPU or a cgroup goes away and comes back, and says
 * what is not being recorded meanwhile. Only the main thread calls it.
 */
#ifndef __PERF_SNAPSHOT_COVERAGE_H
#define __PERF_SNAPSHOT_COVERAGE_H

#include "snapshot/resume/cgroups.h"
#include "snapshot/resume/cpus.h"
#include "snapshot/resume/reopen.h"

struct coverage {
	/* The recorder sets these. */
	void			(*drain)(struct coverage *coverage);
	/* Tasks may have forked or mapped code on a CPU that was not being recorded. */
	struct task_table	*tasks;
	struct switch_in	*switch_in;

	/* The reopener of the recorded events, and a list of it and those of the triggers. */
	struct reopener		*recorded;
	struct list_head	reopeners;

	struct cpu_watch	cpus;
	struct cgroup_watch	cgroups;
	/* An enum cpu_state for each CPU, and why events last failed to open. */
	u8			*states;
	int			error;
	bool			depends_on_cpus, is_stopped;

	/* What is not being recorded, and why. Empty if all is. */
	char			unrecorded[512];
	/* The same for the latest gap, even if it is over, and when it was last open. */
	char			last_gap[128];
	u64			last_gap_at;
	/* Times that a CPU or a cgroup has dropped out, and how long any has been out. */
	u64			nr_gaps, gap_time;
	/* By CLOCK_MONOTONIC. @gap_time is counted up to the first. */
	u64			last_check, next_retry;
};

/* Before the events are opened, and after. They return 0 or a negative errno. */
int coverage__init(struct coverage *coverage);
int coverage__start(struct coverage *coverage, struct reopener *recorded, struct loop *loop);
/* Once the events are enabled, for what has changed during the start-up. */
void coverage__check(struct coverage *coverage);
void coverage__tick(struct coverage *coverage);
/* The latest gap within that much time from now back, or an empty string. */
const char *coverage__gap_within(const struct coverage *coverage, u64 duration);
void coverage__exit(struct coverage *coverage);

#endif /* __PERF_SNAPSHOT_COVERAGE_H */
