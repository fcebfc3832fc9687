/* SPDX-License-Identifier: GPL-2.0 */
/* Goes through the x86-64 instructions of a function, and of those that are added on the way. */
#ifndef __PERF_STAT_BATCH_PROBE_WALK_H
#define __PERF_STAT_BATCH_PROBE_WALK_H

#include "stat/batch/probe/x86.h"

#define WALK_MAX_PARTS 256

/* It starts as all zeroes but for @binary. */
struct code_walk {
	const struct binary	*binary;
	struct code_range	parts[WALK_MAX_PARTS];
	size_t			nr_parts, nr_begun;
	/* The current instruction, its offset, and where it leads if it is a direct branch. */
	struct intel_pt_insn	insn, previous;
	u64			at, target;
	/* Whether it has ended early, at an instruction that cannot be decoded. */
	bool			is_stuck;
};

/* Adds the function that holds @offset, unless it has it. False if that cannot be followed. */
bool code_walk__add(struct code_walk *walk, u64 offset);
bool code_walk__next(struct code_walk *walk);

#endif /* __PERF_STAT_BATCH_PROBE_WALK_H */
