/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A rule tells how to get the caller's registers at one instruction. It is a row of a binary's
 * unwinding table, in a form that is quick to apply and that outlives libdw's state.
 */
#ifndef __PERF_UNWIND_RULE_H
#define __PERF_UNWIND_RULE_H

#include <elfutils/libdw.h>
#include "unwind/frame.h"

struct rule;

/* NULL if @table is NULL, or has no row for @address. */
struct rule *rule__new(Dwarf_CFI *table, u64 address);
void rule__delete(struct rule *rule);

/* Whether the code returns from a signal handler, so that its "caller" was interrupted. */
bool rule__is_signal_return(const struct rule *rule);
/* Returns false if there is no caller, or if the sample does not tell its address. */
bool rule__apply(const struct rule *rule, const struct frame *frame,
		 const struct task_memory *memory, struct frame *caller);

#endif /* __PERF_UNWIND_RULE_H */
