// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <string.h>
#include "stat/batch/probe/x86.h"

#define ENDBR64		"\xf3\x0f\x1e\xfa"
#define GOOD_PREFIXES	"\x64\x65\x66\x67\xf2\xf3"
/* The kernel refuses lock and most segments, and some kernels take AVX for a jump. */
#define BAD_STARTS	"\x26\x2e\x36\x3e\xf0\x62\xc4\xc5\xcc\xf4"

enum { RSP = 4, RBP = 5 };

/* perf can be built without its x86 decoder. */
#pragma weak intel_pt_get_insn

static bool is_x86_64(const struct binary *binary)
{
	GElf_Ehdr file;

	return gelf_getehdr(binary->elf, &file) && file.e_machine == EM_X86_64;
}

bool x86__is_known(const struct binary *binary)
{
	return is_x86_64(binary) && intel_pt_get_insn;
}

static size_t room(const struct binary *binary, u64 offset)
{
	return offset < binary->size ? min_t(u64, binary->size - offset, INTEL_PT_INSN_BUF_SZ) : 0;
}

bool x86__decode(const struct binary *binary, u64 offset, struct intel_pt_insn *insn)
{
	return room(binary, offset) &&
	       !intel_pt_get_insn(binary->bytes + offset, room(binary, offset), 1, insn);
}

static const u8 *skip_rex(const u8 *bytes)
{
	return bytes + ((bytes[0] & 0xf0) == 0x40);
}

/*
 * Compilers make a switch into "notrack jmp" or "add %a, %b; jmp *%b". Their third form,
 * "jmp *table(,%reg,8)", may as well be a tail call.
 */
bool x86__is_switch(const struct intel_pt_insn *jump, const struct intel_pt_insn *previous)
{
	const u8 *op = skip_rex(jump->buf), *before = skip_rex(previous->buf);

	return op[0] == 0x3e ||
	       (op[1] >= 0xe0 && before[0] == 0x01 && (before[1] & 0xc7) == (op[1] & 0xc7));
}

bool x86__loads_stack_pointer(const struct intel_pt_insn *insn)
{
	const u8 *op = skip_rex(insn->buf);
	u8 rex = op == insn->buf ? 0 : insn->buf[0];
	u8 reg = (op[1] >> 3 & 7) | (rex & 4) << 1, other = (op[1] & 7) | (rex & 1) << 3;
	bool is_other_sp = op[1] >= 0xc0 && other == RSP;

	switch (op[0]) {
	case 0x5c: /* pop */
	case 0x94: /* xchg with %rax */
		return !(rex & 1);
	case 0x87: /* xchg */
		return reg == RSP || is_other_sp;
	case 0x89: /* mov from a register */
		return is_other_sp && reg != RBP;
	case 0x8b: /* mov to a register */
		return reg == RSP;
	case 0x8d: /* lea */
		return reg == RSP && other != RBP && other != RSP;
	default:
		return false;
	}
}

u64 x86__skip_endbr(const struct binary *binary, u64 offset)
{
	size_t len = strlen(ENDBR64);

	return is_x86_64(binary) && room(binary, offset) > len &&
	       !memcmp(binary->bytes + offset, ENDBR64, len) ? offset + len : offset;
}

bool x86__can_probe(const struct binary *binary, u64 offset)
{
	if (!is_x86_64(binary))
		return true;
	for (; room(binary, offset); offset++) {
		u8 byte = binary->bytes[offset];

		if (!byte || !strchr(GOOD_PREFIXES, byte))
			return !byte || !strchr(BAD_STARTS, byte);
	}
	return false;
}

bool x86__is_stepped(const struct binary *binary, u64 offset)
{
	const u8 *op;

	if (!is_x86_64(binary) || room(binary, offset) < 4)
		return false;
	op = binary->bytes + offset;
	op = skip_rex(op + (*op == 0x66));
	/* It emulates push, nop, and direct calls and jumps. */
	if (op[0] == 0x0f)
		return op[1] != 0x1f && (op[1] & 0xf0) != 0x80;
	return (*op & 0xf8) != 0x50 && *op != 0x90 && (*op & 0xf0) != 0x70 && *op != 0xe8 &&
	       *op != 0xe9 && *op != 0xeb;
}
