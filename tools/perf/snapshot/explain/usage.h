/* SPDX-License-Identifier: GPL-2.0 */
/* Who used the CPUs when, as plain values: what reader.c makes of a file, for verdict.c. */
#ifndef __PERF_SNAPSHOT_EXPLAIN_USAGE_H
#define __PERF_SNAPSHOT_EXPLAIN_USAGE_H

#include "sched/gaps.h"

/* A subject is something that can use more CPU time than before. A sample has one of each kind. */
enum subject_kind {
	/* All threads of one name, but for any numbers in it. */
	SUBJECT__PROGRAM,
	/* The threads of one process that have one name. */
	SUBJECT__PROCESS,
	/* A function, as run by one program. */
	SUBJECT__FUNCTION,
	/* Where samples name no cgroup, one without a name has them all. */
	SUBJECT__CGROUP,
	NR_SUBJECT_KINDS
};

struct subject {
	enum subject_kind	kind;
	/* The index of its program, unless it is a cgroup; and a process's id. */
	u32			program;
	int			pid;
	/* Safe for terminals and JSON. */
	const char		*name;
};

struct usage_sample {
	/* It stands for the @span nanoseconds before @time. */
	u64	time;
	u32	span;
	/* Indices of subjects. */
	u32	of[NR_SUBJECT_KINDS];
};

struct usage {
	/* The time that was recorded, and the moment of the take, or 0 for no snapshot. */
	u64			start, end, trigger;
	/* The usual span of a sample. */
	u64			period;
	struct subject		*subjects;
	size_t			nr_subjects;
	/* In any order. The idle task has none. */
	struct usage_sample	*samples;
	size_t			nr_samples;
	struct gaps		gaps;
};

#endif /* __PERF_SNAPSHOT_EXPLAIN_USAGE_H */
