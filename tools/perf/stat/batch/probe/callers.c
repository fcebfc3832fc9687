// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <string.h>
#include "stat/batch/probe/callers.h"
#include "stat/batch/probe/mappings.h"
#include "stat/batch/probe/x86.h"

/* Each is followed by 32 bits, which are relative to the next instruction. */
#define DIRECT_CALL	"\xe8"
#define POINTER_CALL	"\xff\x15"

static int add(struct probe_sites *sites, const struct binary *binary, u64 offset, u32 role)
{
	if (!x86__can_probe(binary, offset))
		return 0;
	return probe_sites__add(sites, binary, offset, 0, role);
}

/* A probe in the middle of an instruction would change it. Recursive calls need none. */
static bool is_outer_call(const struct binary *binary, u64 offset, u64 site, u64 target)
{
	struct code_range caller;
	struct intel_pt_insn insn;
	u64 at;

	if (!binary__range(binary, offset, &caller) || caller.start == target || site >= caller.end)
		return false;
	for (at = caller.start; at < offset && x86__decode(binary, at, &insn);)
		at += insn.length;
	return at == offset;
}

/* ROLE__RESUME goes after each such call, and any other role on the call itself. */
static int add_calls(struct probe_sites *sites, const struct binary *binary, const char *opcode,
		     u64 target, u32 role)
{
	size_t len = strlen(opcode);
	struct code_range code;
	GElf_Shdr text;

	if (!target || !binary__section(binary, ".text", &text) ||
	    !binary__code_segment(binary, text.sh_offset, &code))
		return 0;
	/* A pointer has an address, where code has offsets. */
	if (len > 1)
		target -= text.sh_addr - text.sh_offset;
	for (u64 at = code.start, end = at + len + sizeof(s32); end < code.end; at++, end++) {
		u64 site = role == ROLE__RESUME ? end : at;

		if (binary->bytes[at] == (u8)*opcode && !memcmp(binary->bytes + at, opcode, len) &&
		    end + binary__word(binary, at + len) == target &&
		    is_outer_call(binary, at, site, target) && add(sites, binary, site, role))
			return -1;
	}
	return 0;
}

int probe_sites__add_callers(struct probe_sites *sites, const struct binary *binary, u64 target,
			     const char *name)
{
	return add_calls(sites, binary, DIRECT_CALL, target, ROLE__RESUME) ?:
	       add_calls(sites, binary, POINTER_CALL, binary__pointer(binary, name), ROLE__RESUME);
}

int probe_sites__add_caller(struct probe_sites *sites, const struct probe_caller *caller)
{
	struct binary binary;
	u64 offset = code_mappings__find((pid_t)caller->tid, caller->address, &binary);
	int err;

	if (!offset)
		return 0;
	err = add(sites, &binary, offset, ROLE__RESUME);
	binary__close(&binary);
	return err;
}

int probe_sites__add_escapes(struct probe_sites *sites, const struct binary *binary)
{
	static const char * const names[] = {
		"__cxa_begin_catch", "longjmp", "_longjmp", "siglongjmp", "__longjmp_chk",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		u64 entry = binary__callee(binary, names[i]);
		u32 role = i ? ROLE__LONGJMP : ROLE__CATCH;

		if ((entry && add(sites, binary, x86__skip_endbr(binary, entry), role)) ||
		    add_calls(sites, binary, POINTER_CALL, binary__pointer(binary, names[i]), role))
			return -1;
	}
	return 0;
}
