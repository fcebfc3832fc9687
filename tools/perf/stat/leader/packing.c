// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include "stat/leader/packing.h"

/*
 * Puts @unit into the first secondary group with room, or a new one. Returns how many groups
 * there are then, or a negative errno.
 */
static int place(struct pack_unit *unit, int nr_groups, pack_fits_fn fits, void *ctx)
{
	for (unit->group = PRIMARY_GROUP + 1; unit->group <= nr_groups; unit->group++) {
		int ret = fits(ctx, unit->group);

		if (ret)
			return ret < 0 ? ret : nr_groups + (unit->group == nr_groups);
	}
	return -EBUSY;
}

/* Tries the hints, at one trial for each group. Returns as pack_units(), or 0 if they fail. */
static int follow_hints(struct pack_unit *units, size_t nr, pack_fits_fn fits, void *ctx)
{
	int nr_groups = PRIMARY_GROUP + 1, ret = 1;

	for (size_t i = 0; i < nr; i++) {
		if (!units[i].needs_counters)
			continue;
		/* place() numbers the groups in order, so none of them is empty. */
		if (units[i].hint == PRIMARY_GROUP || units[i].hint > nr_groups)
			return 0;
		units[i].group = units[i].hint;
		nr_groups += units[i].hint == nr_groups;
	}
	for (int group = PRIMARY_GROUP + 1; group < nr_groups && ret > 0; group++)
		ret = fits(ctx, group);
	return ret > 0 ? nr_groups : ret;
}

/*
 * One group is best, as it costs one interrupt for a row. If the counters do not suffice,
 * groups are multiplexed, and tick only while they are on the PMU. The primary group then
 * keeps only the events that need no counter, so that it ticks for every row.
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
	ret = ret ?: follow_hints(units, nr, fits, ctx);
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
