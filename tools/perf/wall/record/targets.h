/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the tasks that -p, -t, -u, --tree and -G name. */
#ifndef __PERF_WALL_RECORD_TARGETS_H
#define __PERF_WALL_RECORD_TARGETS_H

#include <limits.h>
#include <linux/types.h>
#include "util/strbuf.h"
#include "util/target.h"
#include "wall/record/options.h"

struct intlist;

struct wall_target {
	/* Of processes, or with @are_threads of threads. NULL if the target has no list. */
	struct intlist	*ids;
	bool		are_threads, takes_all, takes_heirs;
	/* It is a workload, or comes from -p or -t. */
	bool		is_named;
	/* The folder of a cgroup of version 2, or empty. */
	char		cgroup[PATH_MAX];
	/* The same tasks, as perf's events would take them. */
	struct strbuf	list;
};

/* These return 0, or non-zero after a message. The first takes -u and -G away from perf record. */
int wall_target__init(struct wall_target *target, const struct wall_host *host);
int wall_target__to_perf(struct wall_target *target, struct target *perf);
/* Adds the children that the processes have now, and theirs. Returns whether there were any. */
bool wall_target__add_descendants(struct wall_target *target);

#endif /* __PERF_WALL_RECORD_TARGETS_H */
