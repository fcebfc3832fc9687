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
	/* The owner sets these three before coverage__start(). drain() reads all rings. */
	void			(*drain)(struct coverage *coverage);
	/* Made stale after a gap: tasks may have forked or mapped code on a CPU that was out. */
	struct task_table	*tasks;
	struct record_source	*source;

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
	/* By CLOCK_MONOTONIC. @gap_time is counted up to @last_check. */
	u64			last_check, next_retry;
};

/* Call the first before the events are opened, and the second after. Both return 0 or -errno. */
int coverage__init(struct coverage *coverage);
int coverage__start(struct coverage *coverage, struct reopener *recorded, struct loop *loop);
/* Call it once the events are enabled, to find what has changed during the start-up. */
void coverage__check(struct coverage *coverage);
void coverage__tick(struct coverage *coverage);
/* Describes the latest gap within the last @duration, or returns an empty string. */
const char *coverage__gap_within(const struct coverage *coverage, u64 duration);
void coverage__exit(struct coverage *coverage);

#endif /* __PERF_SNAPSHOT_COVERAGE_H */
