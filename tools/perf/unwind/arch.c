// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/kernel.h>
#include "../../arch/x86/include/uapi/asm/perf_regs.h"
#include "unwind/arch.h"

/* DWARF's numbers. On ARM, perf's are the same. */
enum { I386_SP = 4, I386_FP = 5 };
enum { X86_64_FP = 6, X86_64_SP = 7 };
enum { ARM_SP = 13, ARM_PC = 15 };
enum { ARM64_FP = 29, ARM64_LR = 30, ARM64_SP = 31, ARM64_PC = 32 };

#define X86(name) PERF_REG_X86_##name

static const u8 i386_regs[] = {
	X86(AX), X86(CX), X86(DX), X86(BX), X86(SP), X86(BP), X86(SI), X86(DI), X86(IP),
};

static const u8 x86_64_regs[] = {
	X86(AX), X86(DX), X86(CX), X86(BX), X86(SI), X86(DI), X86(BP), X86(SP),
	X86(R8), X86(R9), X86(R10), X86(R11), X86(R12), X86(R13), X86(R14), X86(R15), X86(IP),
};

static u64 register_or_zero(const struct frame *frame, unsigned int reg)
{
	u64 value;

	return frame__get(frame, reg, &value) ? value : 0;
}

static u64 word_or_zero(const struct task_memory *memory, u64 address)
{
	u64 word;

	return task_memory__read(memory, address, &word) ? word : 0;
}

/*
 * A frame pointer points to two words: the caller's frame pointer, and a return address.
 * Returns whether they lie up the stack, as they must.
 */
static bool pop_frame_record(const struct frame *frame, const struct task_memory *memory,
			     unsigned int fp, unsigned int sp, struct frame *caller)
{
	u64 record = register_or_zero(frame, fp);

	caller->known = 0;
	frame__set(caller, fp, word_or_zero(memory, record));
	frame__set(caller, sp, record + 2ULL * memory->word_size);
	return record && caller->regs[sp] > register_or_zero(frame, sp);
}

static bool follow_x86_64(const struct frame *frame, const struct task_memory *memory,
			  struct frame *caller)
{
	return pop_frame_record(frame, memory, X86_64_FP, X86_64_SP, caller) &&
	       task_memory__read(memory, caller->regs[X86_64_SP] - 8, &caller->pc);
}

/* With so few registers, EBP often holds something else. So the next record must be sane too. */
static bool follow_i386(const struct frame *frame, const struct task_memory *memory,
			struct frame *caller)
{
	return pop_frame_record(frame, memory, I386_FP, I386_SP, caller) &&
	       caller->regs[I386_FP] > caller->regs[I386_SP] &&
	       task_memory__read(memory, caller->regs[I386_SP] - 4, &caller->pc) && caller->pc;
}

/* Code without a table, such as a PLT entry, mostly has its return address still in LR. */
static bool follow_arm64(const struct frame *frame, const struct task_memory *memory,
			 struct frame *caller)
{
	bool is_sane = pop_frame_record(frame, memory, ARM64_FP, ARM64_SP, caller);

	frame__set(caller, ARM64_LR, word_or_zero(memory, caller->regs[ARM64_SP] - 8));
	caller->pc = register_or_zero(frame, ARM64_LR);
	return caller->pc && (is_sane || !register_or_zero(frame, ARM64_FP));
}

static const struct unwind_arch arch_i386 = {
	.word_size = 4,
	.sampled_pc = X86(IP),
	.sp = I386_SP,
	.nr_regs = ARRAY_SIZE(i386_regs),
	.sampled_regs = i386_regs,
	.follow_frame_pointer = follow_i386,
};

static const struct unwind_arch arch_x86_64 = {
	.word_size = 8,
	.sampled_pc = X86(IP),
	.sp = X86_64_SP,
	.nr_regs = ARRAY_SIZE(x86_64_regs),
	.sampled_regs = x86_64_regs,
	.follow_frame_pointer = follow_x86_64,
};

static const struct unwind_arch arch_arm = {
	.word_size = 4,
	.sampled_pc = ARM_PC,
	.sp = ARM_SP,
	.mode_bits = 1, /* Thumb */
	.nr_regs = ARM_PC + 1,
};

static const struct unwind_arch arch_arm64 = {
	.word_size = 8,
	.sampled_pc = ARM64_PC,
	.sp = ARM64_SP,
	/* Pointer authentication signs in these. Code lies below, unless it asks not to. */
	.mode_bits = ~0ULL << 48,
	.nr_regs = ARM64_SP + 1,
	.follow_frame_pointer = follow_arm64,
};

const struct unwind_arch *unwind_arch__find(const char *name, bool is_32_bit)
{
	if (!name)
		return NULL;
	if (!strcmp(name, "x86"))
		return is_32_bit ? &arch_i386 : &arch_x86_64;
	if (!strcmp(name, "arm64") || !strcmp(name, "arm"))
		return is_32_bit ? &arch_arm : &arch_arm64;
	return NULL;
}
