/* SPDX-License-Identifier: GPL-2.0 */
/* Walks the copy of a user stack in a sample, frame by frame. Any thread may call it. */
#ifndef __PERF_UNWIND_WALK_H
#define __PERF_UNWIND_WALK_H

#include "unwind/mode.h"
#include "util/unwind.h"

#define UNWIND_MAX_ADDRESSES 896

struct code_source;
struct maps;
struct regs_dump;
struct stack_dump;

/*
 * Gives up to @max_stack frames to @cb, in the order that callchain_param asks for. Returns
 * their number, or -1 to leave the sample to perf's own unwinder, as for other architectures.
 */
int unwind__walk(unwind_entry_cb_t cb, void *arg, struct thread *thread,
		 struct perf_sample *sample, int max_stack);

/*
 * For a recorder: gives only the addresses, from the innermost, and returns their number. It goes
 * on through generated code that keeps frame pointers. *@is_cut tells that callers are missing.
 */
int unwind__addresses(struct maps *maps, struct regs_dump *regs, const struct stack_dump *stack,
		      struct code_source *source, u64 ips[UNWIND_MAX_ADDRESSES], bool *is_cut);

#endif /* __PERF_UNWIND_WALK_H */
