// SPDX-License-Identifier: GPL-2.0
#include "stat/batch/probe/walk.h"

bool code_walk__add(struct code_walk *walk, u64 offset)
{
	for (size_t i = 0; i < walk->nr_parts; i++) {
		if (offset >= walk->parts[i].start && offset < walk->parts[i].end)
			return true;
	}
	if (walk->nr_parts == WALK_MAX_PARTS || binary__is_plt(walk->binary, offset) ||
	    !binary__range(walk->binary, offset, &walk->parts[walk->nr_parts]))
		return false;
	walk->nr_parts++;
	return true;
}

bool code_walk__next(struct code_walk *walk)
{
	walk->previous = walk->insn;
	walk->at += walk->insn.length;
	if (!walk->nr_begun || walk->at >= walk->parts[walk->nr_begun - 1].end) {
		if (walk->nr_begun == walk->nr_parts)
			return false;
		walk->at = walk->parts[walk->nr_begun++].start;
	}
	walk->is_stuck = !x86__decode(walk->binary, walk->at, &walk->insn);
	walk->target = walk->at + walk->insn.length + walk->insn.rel;
	return !walk->is_stuck;
}
