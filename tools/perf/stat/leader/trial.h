/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Asks the kernel whether a group gets on the PMU. To open it is not enough: the kernel accepts
 * one that needs a counter which the NMI watchdog holds, and then never runs it.
 */
#ifndef __PERF_STAT_LEADER_TRIAL_H
#define __PERF_STAT_LEADER_TRIAL_H

#include "stat/leader/group.h"

/* An event with which the group has to share the PMU. */
struct trial_rival {
	const struct perf_event_attr	*attr;
	/* Rivals that follow each other and have the same one are a group. May be NULL. */
	const struct evsel		*leader;
	int				fd;
};

/* Returns 1 if the group and @rivals are on the PMU together, 0 if not, or a negative errno. */
int leader_trial__run(struct leader_group *group, struct trial_rival *rivals, size_t nr);

#endif /* __PERF_STAT_LEADER_TRIAL_H */
