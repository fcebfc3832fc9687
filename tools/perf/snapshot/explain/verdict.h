/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decides whether the use of the CPUs changed, when, and because of whom. Each subject is judged
 * by itself, since a culprit may take over CPUs that were busy already. It makes no system calls.
 */
#ifndef __PERF_SNAPSHOT_EXPLAIN_VERDICT_H
#define __PERF_SNAPSHOT_EXPLAIN_VERDICT_H

#include "snapshot/explain/usage.h"

#define MAX_CULPRITS 10

enum finding {
	FINDING__TOO_SHORT,
	FINDING__STEADY,
	/* Something fell, and nothing rose. */
	FINDING__FALL,
	FINDING__RISE,
};

/* A subject's busy CPUs. If there was no change, @after is over the whole file. */
struct level {
	double	before, after;
	/* The difference is more than chance, or it is a culprit's cgroup or function. */
	bool	rose, fell;
};

struct culprit {
	/* The narrowest subject that has nearly all of the rise. */
	u32	subject;
	/* What rose most within it, of each kind. */
	u32	of[NR_SUBJECT_KINDS];
	/* How many processes share the rise. */
	u32	nr_processes;
};

struct verdict {
	enum finding	finding;
	/* "Before" is from the file's start to @from, and "after" from there to @to. */
	u64		from, to;
	/* The time that was left out, because too many of its records were lost. */
	u64		unknown;
	/* One for each subject, and their total. */
	struct level	*levels, all;
	/* Largest rise first. */
	struct culprit	culprits[MAX_CULPRITS];
	int		nr_culprits;
	/* The chief program that rose at another time, if @rise is not 0. */
	struct other_change {
		u32	program;
		u64	from;
		double	rise;
	}		other;
};

/* Returns false if memory is short. Call verdict__exit() in either case. */
bool verdict__reach(struct verdict *verdict, const struct usage *usage);
void verdict__exit(struct verdict *verdict);

static inline double level__rise(const struct level *level)
{
	return level->after - level->before;
}

#endif /* __PERF_SNAPSHOT_EXPLAIN_VERDICT_H */
