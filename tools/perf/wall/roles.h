/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sorts threads into roles: those of one name that do the same work. A server has a few roles,
 * however many threads it has, so a summary can show each role once.
 */
#ifndef __PERF_WALL_ROLES_H
#define __PERF_WALL_ROLES_H

#include "wall/rows.h"

/* So many threads that only wait for work, in one place, are folded. */
#define WALL_IDLE_CROWD 8

/* All zeroes is empty. */
struct wall_roles {
	/* Stand-ins, or a role's only thread. The one that matters most is first. */
	struct wall_thread	**all;
	size_t			nr, capacity;
};

/*
 * Sets each thread's role. @stacks has the threads' time by state and stack, shared out. With
 * @folds, it marks the idle crowds, unless there are no other threads.
 */
void wall_roles__find(struct wall_roles *roles, struct wall_thread **threads, size_t nr,
		      const struct wall_rows *stacks, bool folds);
/* Moves up the roles whose waits come down to one thing. @paths is by role, and sorted. */
void wall_roles__weigh_paths(struct wall_roles *roles, const struct wall_rows *paths);
void wall_roles__exit(struct wall_roles *roles);

#endif /* __PERF_WALL_ROLES_H */
