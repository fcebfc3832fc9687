// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include "stat/leader/packing.h"

/* Returns the new number of groups. */
static int place(struct pack_unit *unit, int nr_groups, pack_fits_fn fits, void *ctx)
{
	for (unit->group = PRIMARY_GROUP + 1; unit->group <= nr_groups; unit->group++) {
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
int pack_units(struct pack_unit *units, size_t nr, pack_fits_fn fits, void *ctx)
{
	bool needs_counters = false;
	int ret;

	for (size_t i = 0; i < nr; i++) {
		units[i].group = PRIMARY_GROUP;
		needs_counters |= units[i].needs_counters;
	}
	ret = needs_counters ? fits(ctx, PRIMARY_GROUP) : 1;
	if (ret)
		return ret;

	for (size_t i = 0; i < nr; i++) {
		if (units[i].needs_counters)
			units[i].group = NO_GROUP;
	}
	ret = 1;
	for (size_t i = 0; i < nr && ret > 0; i++) {
		if (units[i].needs_counters)
			ret = place(&units[i], ret, fits, ctx);
	}
	return ret;
}
