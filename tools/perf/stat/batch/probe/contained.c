// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <linux/kernel.h>
#include <sys/utsname.h>
#include "stat/batch/probe/contained.h"
#include "stat/batch/probe/walk.h"
#include "util/map.h"
#include "util/symbol.h"

/* These of libc call nothing back. */
#define HARMLESS "?(__)@(mem@(chr|cmp|cpy|move|set)|str?(n)@(cat|chr|cmp|cpy|len)|strto@(l|ul|d)|" \
	"[cm]alloc|realloc|free|m?(un)map|madvise|errno_location|stack_chk_fail|assert_fail|"	\
	"clock_gettime|gettimeofday|getrusage|?(u|nano|clock_nano)sleep|sched_yield|get[pt]id|"	\
	"open|close|?(p)@(read|write)?(v)|send|recv|poll|epoll_wait|fsync|?(f|s|sn)printf|"	\
	"?(f)puts|fwrite|fflush|pthread_mutex_?(un)lock|sqrt|exp|log|pow|sin|cos)?(64)?(_chk)@plt"

static bool is_harmless(const struct binary *binary, u64 plt_entry)
{
	const struct symbol *symbol = map__find_symbol(binary->map, plt_entry);

	return symbol && !fnmatch(HARMLESS, symbol->name, FNM_EXTMATCH);
}

static bool uses(const struct binary *binary, const char *name)
{
	return binary__callee(binary, name) || binary__pointer(binary, name);
}

/* Whether no signal handler or hook leaves the stack. For a library, those are unknown. */
static bool is_tame_program(const struct binary *binary)
{
	static const char * const hazards[] = {
		"sigaltstack", "swapcontext", "setcontext", "pthread_cancel", "fopencookie",
	};

	for (size_t i = 0; i < ARRAY_SIZE(hazards); i++) {
		if (uses(binary, hazards[i]))
			return false;
	}
	return binary__section(binary, ".interp", NULL) &&
	       !(uses(binary, "__cxa_throw") &&
		 (uses(binary, "sigaction") || uses(binary, "signal")));
}

/* These kernels return through a new system call, for which a seccomp filter kills the program. */
static bool has_filtered_returns(void)
{
	struct utsname system;

	return uname(&system) || !fnmatch("6.1[123].*", system.release, 0);
}

static bool stays_within(struct code_walk *walk, u64 entry)
{
	const struct intel_pt_insn *insn = &walk->insn;
	struct code_range callee;

	if (insn->op == INTEL_PT_OP_OTHER)
		return !x86__loads_stack_pointer(insn);
	if (insn->op == INTEL_PT_OP_RET)
		return true;
	/* Even a switch can lead to cold code that throws, and that no other jump shows. */
	if (insn->branch == INTEL_PT_BR_INDIRECT)
		return false;
	/* Recursion needs the true return address. */
	if (walk->target == entry || walk->target == x86__skip_endbr(walk->binary, entry))
		return false;
	if (binary__is_plt(walk->binary, walk->target))
		return is_harmless(walk->binary, walk->target);
	/* A call into the middle of a function is a retpoline, and so goes through a pointer. */
	if (insn->op == INTEL_PT_OP_CALL &&
	    (!binary__range(walk->binary, walk->target, &callee) || callee.start != walk->target))
		return false;
	return code_walk__add(walk, walk->target);
}

bool binary__is_contained(const struct binary *binary, u64 entry)
{
	struct code_walk walk = { .binary = binary };
	bool returns = false;

	if (has_filtered_returns() || !is_tame_program(binary) || !code_walk__add(&walk, entry))
		return false;
	while (code_walk__next(&walk)) {
		if (!stays_within(&walk, entry))
			return false;
		returns |= walk.insn.op == INTEL_PT_OP_RET || walk.insn.op == INTEL_PT_OP_JMP;
	}
	return returns && !walk.is_stuck;
}
