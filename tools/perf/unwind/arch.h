/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What unwinding needs to know of x86 and ARM, each with 32 and with 64 bits. A perf that is
 * built for any of them unwinds the recordings of all.
 */
#ifndef __PERF_UNWIND_ARCH_H
#define __PERF_UNWIND_ARCH_H

#include "unwind/frame.h"

struct unwind_arch {
	u8 word_size;
	/* perf's number of the program counter. */
	u8 sampled_pc;
	/* DWARF's number of the stack pointer. */
	u8 sp;
	u8 nr_regs;
	/* The bits of a return address that are not part of the address. */
	u64 mode_bits;
	/* perf's number for each of DWARF's. NULL if they are the same. */
	const u8 *sampled_regs;
	/* Finds the caller of code that has no unwinding table. May be NULL. */
	bool (*follow_frame_pointer)(const struct frame *frame, const struct task_memory *memory,
				     struct frame *caller);
};

/* @name is that of perf_env__arch(). Returns NULL for other architectures. */
const struct unwind_arch *unwind_arch__find(const char *name, bool is_32_bit);

#endif /* __PERF_UNWIND_ARCH_H */
