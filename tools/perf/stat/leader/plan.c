// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include "stat/leader/plan.h"

/* Returns the new number of groups. */
static int place(struct plan_unit *unit, int nr_groups, plan_fits_fn fits, void *ctx)
{
	for (unit->group = PLAN_PACER + 1; unit->group <= nr_groups; unit->group++) {
		int ret = fits(ctx, unit->group);

		if (ret)
			return ret < 0 ? ret : nr_groups + (unit->group == nr_groups);
	}
	return -EBUSY;
}

/*
 * One group costs one interrupt for a row. Where the counters do not suffice for that,
 * the groups take turns and tick only in theirs, so one that needs none sets the pace.
 */
int leader_plan__pack(struct plan_unit *units, size_t nr, plan_fits_fn fits, void *ctx)
{
	bool needs_counters = false;
	int ret;

	for (size_t i = 0; i < nr; i++) {
		units[i].group = PLAN_PACER;
		needs_counters |= units[i].needs_counters;
	}
	ret = needs_counters ? fits(ctx, PLAN_PACER) : 1;
	if (ret)
		return ret;

	for (size_t i = 0; i < nr; i++) {
		if (units[i].needs_counters)
			units[i].group = PLAN_NO_GROUP;
	}
	ret = 1;
	for (size_t i = 0; i < nr && ret > 0; i++) {
		if (units[i].needs_counters)
			ret = place(&units[i], ret, fits, ctx);
	}
	return ret;
}
