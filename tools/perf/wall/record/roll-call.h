/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Asks the kernel for the state of each of the target's threads. A thread that never runs makes no
 * event, so only this tells that it is there, and where it waits.
 */
#ifndef __PERF_WALL_RECORD_ROLL_CALL_H
#define __PERF_WALL_RECORD_ROLL_CALL_H

#include "wall/record/merge.h"

enum roll_call_kind {
	/* It only adds the named tasks to the target. */
	ROLL_CALL__ENROL,
	/* The file gets each thread's name and state, and its process's mappings. */
	ROLL_CALL__NAMES,
	/* The file gets each thread's state, and the stack of its wait. */
	ROLL_CALL__STACKS,
};

/* Returns 0 or a negative errno. */
int roll_call(struct merge *merge, enum roll_call_kind kind);

#endif /* __PERF_WALL_RECORD_ROLL_CALL_H */
