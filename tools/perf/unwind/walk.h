/* SPDX-License-Identifier: GPL-2.0 */
/* Walks the copy of a user stack in a sample, frame by frame. Any thread may call it. */
#ifndef __PERF_UNWIND_WALK_H
#define __PERF_UNWIND_WALK_H

#include "util/unwind.h"

/*
 * Gives up to @max_stack frames to @cb, in the order that callchain_param asks for. Returns
 * their number, or -1 to leave the sample to perf's own unwinder, as for other architectures.
 */
int unwind__walk(unwind_entry_cb_t cb, void *arg, struct thread *thread,
		 struct perf_sample *sample, int max_stack);

#endif /* __PERF_UNWIND_WALK_H */
