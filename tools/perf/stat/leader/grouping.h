/* SPDX-License-Identifier: GPL-2.0 */
/* Decides which events a leader can sample and in which groups, by asking the kernel. */
#ifndef __PERF_STAT_LEADER_GROUPING_H
#define __PERF_STAT_LEADER_GROUPING_H

#include "stat/leader/cpus.h"

/*
 * perf stat has the events open and disabled. This opens those that can be sampled again,
 * in groups on @cpus, and closes perf's. Returns 0, or prints the cause of an error.
 */
int leader__open_groups(struct leader_cpus *cpus, struct evlist *evlist,
			const struct leader_events *events);

#endif /* __PERF_STAT_LEADER_GROUPING_H */
