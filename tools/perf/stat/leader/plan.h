/* SPDX-License-Identifier: GPL-2.0 */
/* Shares one CPU's events out over groups. */
#ifndef __PERF_STAT_LEADER_PLAN_H
#define __PERF_STAT_LEADER_PLAN_H

#include <stdbool.h>
#include <stddef.h>

#define PLAN_PACER	0
#define PLAN_NO_GROUP	(-1)

/* An event, or one of the user's groups, which is never split. */
struct plan_unit {
	struct evsel	*leader;
	bool		needs_counters;
	int		group;
};

/* 1 if the units now in @group can count together, 0 if not, or a negative errno. */
typedef int (*plan_fits_fn)(void *ctx, int group);

/* Returns the number of groups, or a negative errno. */
int leader_plan__pack(struct plan_unit *units, size_t nr, plan_fits_fn fits, void *ctx);

#endif /* __PERF_STAT_LEADER_PLAN_H */
