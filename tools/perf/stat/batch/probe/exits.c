// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include "stat/batch/probe/contained.h"
#include "stat/batch/probe/exits.h"
#include "stat/batch/probe/walk.h"

#define ADVICE "use --begin and --end"

/* Returns the role of the current instruction, if it has one. */
static u32 follow(struct code_walk *walk, u64 entry, bool *is_blind)
{
	const struct intel_pt_insn *insn = &walk->insn;

	if (insn->op == INTEL_PT_OP_RET)
		return ROLE__RETURN;
	if (insn->op != INTEL_PT_OP_JMP && insn->op != INTEL_PT_OP_JCC)
		return 0;
	if (insn->branch == INTEL_PT_BR_INDIRECT) {
		*is_blind |= !x86__is_switch(insn, &walk->previous);
		return 0;
	}
	if (walk->target == entry || walk->target == x86__skip_endbr(walk->binary, entry))
		return ROLE__LOOP;
	*is_blind |= !code_walk__add(walk, walk->target);
	return 0;
}

static int add_returns(struct probe_sites *sites, const struct binary *binary, u64 entry,
		       const char *name)
{
	struct code_walk walk = { .binary = binary };
	bool returns = false, is_blind = false;

	if (!code_walk__add(&walk, entry))
		return probe__complain("cannot tell where %s ends: " ADVICE, name);
	while (code_walk__next(&walk)) {
		u32 role = follow(&walk, entry, &is_blind);

		if (role && !x86__can_probe(binary, walk.at))
			return probe__complain("cannot probe %s at %#" PRIx64 ": " ADVICE, name,
					       walk.at);
		if (role && probe_sites__add(sites, binary, walk.at, 0, role))
			return -1;
		returns |= role == ROLE__RETURN;
	}
	if (walk.is_stuck)
		return probe__complain("cannot decode %s at %#" PRIx64 ": " ADVICE, name, walk.at);
	sites->needs_callers |= is_blind;
	return returns || is_blind ? 0 : probe__complain("%s never returns: " ADVICE, name);
}

int probe_sites__add_call(struct probe_sites *sites, const struct binary *binary, u64 entry,
			  const char *name)
{
	u64 first = x86__skip_endbr(binary, entry);

	if (binary__is_go(binary))
		return probe__complain("%s is a Go program, where a return probe is unsafe: %s",
				       binary->name, "calls move between stacks and threads");
	if (!x86__is_known(binary))
		return probe__complain("--function needs x86-64, and perf's decoder: " ADVICE);
	sites->has_return_probe = binary__is_contained(binary, entry);
	if (sites->has_return_probe)
		return probe_sites__add(sites, binary, first, 0, ROLE__BEGIN) ?:
		       probe_sites__add(sites, binary, first, 0, ROLE__RETURNED);
	return add_returns(sites, binary, entry, name) ?:
	       probe_sites__add(sites, binary, first, 0, ROLE__CALL);
}
