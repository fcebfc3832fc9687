/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Evaluates the DWARF expressions in unwinding tables, which libdw parses but evaluates only
 * inside its own unwinder. PLT entries, signal frames and realigned stacks have them.
 */
#ifndef __PERF_UNWIND_EXPRESSION_H
#define __PERF_UNWIND_EXPRESSION_H

#include <elfutils/libdw.h>
#include "unwind/frame.h"

/*
 * @cfa is the canonical frame address, or NULL if that is not known. An expression that names
 * a place in memory yields the word that is stored there. Returns false if the expression is
 * malformed, or needs a register or memory that the sample lacks.
 */
bool expression__evaluate(const Dwarf_Op ops[], size_t nr_ops, const struct frame *frame,
			  const u64 *cfa, const struct task_memory *memory, u64 *result);

#endif /* __PERF_UNWIND_EXPRESSION_H */
