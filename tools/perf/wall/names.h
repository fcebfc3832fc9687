/* SPDX-License-Identifier: GPL-2.0 */
/* Texts and stacks, each kept once, so that they compare as pointers. */
#ifndef __PERF_WALL_NAMES_H
#define __PERF_WALL_NAMES_H

#include "util/hashmap.h"
#include "util/strbuf.h"

struct evsel;
struct machine;
struct perf_sample;

struct wall_stack {
	/* The innermost function in user space, and the application's that it works for. */
	const char	*leaf, *caller;
	/* From the root, with ';' between them. */
	char		frames[];
};

struct wall_names {
	struct hashmap	texts, stacks;
	struct strbuf	scratch;
};

/* perf wall has no use for half a report, so this ends it if memory runs out. */
void *wall__zalloc(size_t size);
void wall__add(struct hashmap *map, const void *key, void *value);

void wall_names__init(struct wall_names *names);
void wall_names__exit(struct wall_names *names);
/* Safe for a terminal. */
const char *wall_names__text(struct wall_names *names, const char *text);
/* NULL if the sample has none. */
const struct wall_stack *wall_names__stack(struct wall_names *names, struct machine *machine,
					   struct evsel *evsel, struct perf_sample *sample);

#endif /* __PERF_WALL_NAMES_H */
