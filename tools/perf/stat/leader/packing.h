/* SPDX-License-Identifier: GPL-2.0 */
/* Packs one CPU's events into as few groups as its counters allow. It makes no system calls. */
#ifndef __PERF_STAT_LEADER_PACKING_H
#define __PERF_STAT_LEADER_PACKING_H

#include <stdbool.h>
#include <stddef.h>

#define PRIMARY_GROUP	0
#define NO_GROUP	(-1)

/* An event, or one of the user's groups, which is never split. */
struct pack_unit {
	struct evsel	*leader;
	bool		needs_counters;
	int		group;
	/* The secondary group that it has on a CPU like this one, or else PRIMARY_GROUP. */
	int		hint;
};

/* Returns 1 if the units now in @group can count together, 0 if not, or a negative errno. */
typedef int (*pack_fits_fn)(void *ctx, int group);

/* Sets each unit's group. Returns the number of groups, or a negative errno. */
int pack_units(struct pack_unit *units, size_t nr, pack_fits_fn fits, void *ctx);

#endif /* __PERF_STAT_LEADER_PACKING_H */
