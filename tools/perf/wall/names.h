/* SPDX-License-Identifier: GPL-2.0 */
/* Resolves samples to stacks. Each name and stack is kept once, so they compare as pointers. */
#ifndef __PERF_WALL_NAMES_H
#define __PERF_WALL_NAMES_H

#include "util/hashmap.h"
#include "util/strbuf.h"

struct machine;
struct perf_sample;

struct wall_stack {
	/*
	 * The innermost function in user space, if there is one. Then the function that called
	 * it, or that called into its library; or NULL.
	 */
	const char	*leaf, *caller;
	/* As a folded stack: from the root, with ';' between the frames. */
	char		frames[];
};

struct wall_names {
	struct hashmap	texts, stacks;
	struct strbuf	scratch;
};

void wall_names__init(struct wall_names *names);
void wall_names__exit(struct wall_names *names);
/* Returns a copy that is safe to print. */
const char *wall_names__text(struct wall_names *names, const char *text);
/* Returns NULL if the sample has no stack. */
const struct wall_stack *wall_names__stack(struct wall_names *names, struct machine *machine,
					   struct perf_sample *sample);

#endif /* __PERF_WALL_NAMES_H */
