/* SPDX-License-Identifier: GPL-2.0 */
/* Walks the copy of a user stack in a sample, frame by frame. Any thread may call it. */
#ifndef __PERF_UNWIND_WALK_H
#define __PERF_UNWIND_WALK_H

#include "unwind/mode.h"
#include "util/unwind.h"

#define UNWIND_MAX_ADDRESSES 896

struct code_source;
struct map;
struct maps;
struct regs_dump;
struct site;
struct stack_dump;

/*
 * Gives up to @max_stack frames to @cb, in the order that callchain_param asks for. Returns
 * their number, or -1 to leave the sample to perf's own unwinder, as for other architectures.
 */
int unwind__walk(unwind_entry_cb_t cb, void *arg, struct thread *thread,
		 struct perf_sample *sample, int max_stack);

/* For a caller that remembers what unwind__site() has given for each address of a process. */
struct site_memo {
	/* Returns NULL if @ip is in no mapping. */
	const struct site *(*find)(struct site_memo *memo, u64 ip);
};

/* The result lasts as long as the mapping's dso. */
const struct site *unwind__site(struct map *map, u64 ip);
/* As unwind__walk(), but it searches no mappings, and gives only addresses, from the innermost. */
int unwind__recall(struct site_memo *memo, struct thread *thread, struct perf_sample *sample,
		   u64 ips[UNWIND_MAX_ADDRESSES]);

/*
 * For a recorder: gives only the addresses, from the innermost, and returns their number. It goes
 * on through generated code that keeps frame pointers. *@is_cut tells that callers are missing.
 */
int unwind__addresses(struct maps *maps, struct regs_dump *regs, const struct stack_dump *stack,
		      struct code_source *source, u64 ips[UNWIND_MAX_ADDRESSES], bool *is_cut);

#endif /* __PERF_UNWIND_WALK_H */
