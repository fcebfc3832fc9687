/* SPDX-License-Identifier: GPL-2.0 */
/* What unwinding works on: the registers of one stack frame, and the sampled task's memory. */
#ifndef __PERF_UNWIND_FRAME_H
#define __PERF_UNWIND_FRAME_H

#include <stdbool.h>
#include <string.h>
#include <linux/types.h>

/* The general registers of every architecture in arch.c have DWARF numbers below this. */
#define FRAME_REGS 32

struct frame {
	u64 pc;
	/* A bit for each of @regs that has a value. */
	u32 known;
	u64 regs[FRAME_REGS];
};

struct task_memory {
	/* In bytes: 4 or 8. */
	unsigned int word_size;
	/* For an address outside the copy of the stack. */
	bool (*read_word)(const struct task_memory *memory, u64 address, u64 *word);
	/* That copy, which may be empty, and where it was in the task. */
	const char *stack;
	u64 stack_start, stack_size;
};

static inline bool frame__get(const struct frame *frame, u64 reg, u64 *value)
{
	if (reg >= FRAME_REGS || !(frame->known & 1U << reg))
		return false;
	*value = frame->regs[reg];
	return true;
}

static inline void frame__set(struct frame *frame, unsigned int reg, u64 value)
{
	frame->regs[reg] = value;
	frame->known |= 1U << reg;
}

static inline u64 task_memory__wrap(const struct task_memory *memory, u64 value)
{
	return memory->word_size == 4 ? (u32)value : value;
}

static inline bool task_memory__read(const struct task_memory *memory, u64 address, u64 *word)
{
	u64 wrapped = task_memory__wrap(memory, address), offset = wrapped - memory->stack_start;
	u32 narrow;

	if (offset >= memory->stack_size || memory->stack_size - offset < memory->word_size)
		return memory->read_word(memory, wrapped, word);
	if (memory->word_size == sizeof(*word)) {
		memcpy(word, memory->stack + offset, sizeof(*word));
		return true;
	}
	memcpy(&narrow, memory->stack + offset, sizeof(narrow));
	*word = narrow;
	return true;
}

#endif /* __PERF_UNWIND_FRAME_H */
