// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <string.h>
#include "stat/batch/probe/callers.h"
#include "stat/batch/probe/mappings.h"
#include "stat/batch/probe/x86.h"

#define CALL_OPCODE	0xe8
#define CALL_SIZE	5

static int add(struct probe_sites *sites, const struct binary *binary, u64 offset, u32 role)
{
	if (!x86__can_probe(binary, offset))
		return 0;
	return probe_sites__add(sites, binary, offset, 0, role);
}

/* A probe in the middle of an instruction would change it. Recursive calls need none. */
static bool is_outer_call(const struct binary *binary, u64 offset, u64 target)
{
	struct code_range caller;
	struct intel_pt_insn insn;
	u64 at;

	if (!binary__range(binary, offset, &caller) || caller.start == target ||
	    offset + CALL_SIZE >= caller.end)
		return false;
	for (at = caller.start; at < offset && x86__decode(binary, at, &insn);)
		at += insn.length;
	return at == offset;
}

int probe_sites__add_callers(struct probe_sites *sites, const struct binary *binary, u64 target)
{
	struct code_range code;

	if (!binary__code_segment(binary, target, &code))
		return 0;
	for (u64 at = code.start; at + CALL_SIZE < code.end; at++) {
		if (binary->bytes[at] == CALL_OPCODE &&
		    at + CALL_SIZE + binary__word(binary, at + 1) == target &&
		    is_outer_call(binary, at, target) &&
		    add(sites, binary, at + CALL_SIZE, ROLE__RESUME))
			return -1;
	}
	return 0;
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

		if (entry && add(sites, binary, x86__skip_endbr(binary, entry),
				 i ? ROLE__LONGJMP : ROLE__CATCH))
			return -1;
	}
	return 0;
}
