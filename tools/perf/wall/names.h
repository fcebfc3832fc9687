/* SPDX-License-Identifier: GPL-2.0 */
/* Names threads, and resolves samples to stacks. It keeps each name and each stack once. */
#ifndef __PERF_WALL_NAMES_H
#define __PERF_WALL_NAMES_H

#include "util/hashmap.h"
#include "util/strbuf.h"
#include "wall/thread.h"

struct machine;
struct perf_sample;

#define WALL_KNOWN_CHAINS 1021

/* A call chain that has been resolved. Waits have the same few again and again. */
struct known_chain {
	struct ip_callchain	*chain;
	u32			pid, epoch;
	const struct wall_stack	*stack;
};

struct wall_names {
	/* @groups has the stand-ins for threads of a name. */
	struct hashmap	texts, stacks, groups;
	struct strbuf	scratch;
	struct known_chain known[WALL_KNOWN_CHAINS];
	/* The owner advances it whenever addresses may have come to mean something else. */
	u32		epoch;
	/* Of --symbol, or NULL; and whether any stack has it. */
	const char	*symbol;
	bool		found_symbol;
	/* The call chains come from the tracer, which marks those that it has cut. */
	bool		has_marks;
};

void wall_names__init(struct wall_names *names, const char *symbol);
void wall_names__exit(struct wall_names *names);
/* @comm need not end within WALL_COMM_LEN. */
void wall_names__set_comm(struct wall_names *names, struct wall_thread *thread, const char *comm);
/* Returns NULL if the sample has no stack. @is_timer keeps the scheduler's own frames. */
const struct wall_stack *wall_names__stack(struct wall_names *names, struct machine *machine,
					   struct perf_sample *sample, bool is_timer);

#endif /* __PERF_WALL_NAMES_H */
