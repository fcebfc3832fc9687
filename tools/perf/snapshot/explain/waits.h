/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the threads that waited much more after a moment than before, in perf wall's spans. */
#ifndef __PERF_SNAPSHOT_EXPLAIN_WAITS_H
#define __PERF_SNAPSHOT_EXPLAIN_WAITS_H

#include "wall/thread.h"

#define MAX_WAITERS 2

struct waiter {
	char		comm[WALL_COMM_LEN];
	int		tid;
	/* A runnable state, or a blocked one. */
	enum wall_state	state;
	/* If runnable: its shares of time so. If blocked, @after is its longest wait in seconds. */
	double		before, after;
	/* Who mostly had the CPU, or who woke it; and where it was blocked. Either may be empty. */
	char		other[WALL_COMM_LEN + 16], place[128];
};

struct waiters {
	/* The caller sets the first four. "Before" ends at @from, and "after" at @to. */
	u64		from, to;
	/* A thread that has been blocked since before then has nothing to do with the change. */
	u64		earliest;
	/* There is a culprit on the CPUs, so waits for a CPU matter most. */
	bool		has_culprit;
	/* The worst first, and one for each name. */
	struct waiter	all[MAX_WAITERS];
	int		nr;
};

/* Reads the file again. Returns 0, or non-zero after a message. */
int waiters__read(struct waiters *waiters, const char *path, bool force);

#endif /* __PERF_SNAPSHOT_EXPLAIN_WAITS_H */
