// SPDX-License-Identifier: GPL-2.0
#include <linux/string.h>
#include "common/compat.h"
#include "common/text.h"
#include "export/folded.h"
#include "util/callchain.h"
#include "util/dso.h"
#include "util/evsel.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/symbol.h"
#include "wall/alloc.h"
#include "wall/names.h"

#define MAX_FRAMES	127
#define TEXT_MAX	1024

struct frame {
	const char	*name;
	struct dso	*dso;
	bool		in_kernel;
};

void wall_names__init(struct wall_names *names)
{
	textmap__init(&names->texts);
	textmap__init(&names->stacks);
}

void wall_names__exit(struct wall_names *names)
{
	idmap__free(&names->texts);
	idmap__free(&names->stacks);
	strbuf_release(&names->scratch);
}

const char *wall_names__text(struct wall_names *names, const char *text)
{
	char tamed[TEXT_MAX], *kept;

	strlcpy(tamed, text, sizeof(tamed));
	text__tame(tamed);
	kept = idmap__find(&names->texts, (long)tamed);
	if (!kept) {
		kept = wall__or_exit(strdup(tamed));
		wall__add(&names->texts, kept, kept);
	}
	return kept;
}

static struct frame frame_of(struct map *map, const struct symbol *symbol)
{
	struct dso *dso = map ? map__dso(map) : NULL;

	return (struct frame){
		.name = symbol ? symbol->name : dso ? dso__short_name(dso) : "[unknown]",
		.dso = dso, .in_kernel = dso && dso__kernel(dso),
	};
}

/* Fills @frames, from the leaf. Returns how many there are. */
static int resolve(struct addr_location *place, struct perf_sample *sample, struct frame *frames)
{
	const struct evsel *evsel = sample->evsel;
	struct callchain_cursor *cursor = get_tls_callchain_cursor();
	struct callchain_cursor_node *node;
	int nr = 0;

	if (!evsel__has_callchain(evsel)) {
		frames[0] = frame_of(place->map, place->sym);
		return 1;
	}
	if (thread__resolve_callchain(place->thread, cursor, sample, NULL, NULL, MAX_FRAMES))
		return 0;
	callchain_cursor_commit(cursor);
	while (nr < MAX_FRAMES && (node = callchain_cursor_current(cursor))) {
		frames[nr] = frame_of(node->ms.map, node->ms.sym);
		/* Leave out the scheduler and what it calls, as every wait has those frames. */
		if (evsel->core.attr.type == PERF_TYPE_TRACEPOINT && frames[nr].in_kernel &&
		    (!strcmp(frames[nr].name, "__schedule") ||
		     !strcmp(frames[nr].name, "schedule")))
			nr = 0;
		else
			nr++;
		callchain_cursor_advance(cursor);
	}
	return nr;
}

static bool is_library(const struct frame *frame)
{
	return frame->dso && strstr(dso__short_name(frame->dso), ".so");
}

static void set_leaf_and_caller(struct wall_names *names, struct wall_stack *stack,
				const struct frame *frames, int nr)
{
	int leaf = 0, caller;

	while (leaf < nr && frames[leaf].in_kernel)
		leaf++;
	/* For a stack that is all in the kernel, take its innermost frame. */
	leaf %= nr;
	for (caller = leaf + 1; caller < nr && is_library(&frames[leaf]); caller++) {
		if (frames[caller].dso != frames[leaf].dso)
			break;
	}
	stack->leaf = wall_names__text(names, frames[leaf].name);
	stack->caller = caller < nr ? wall_names__text(names, frames[caller].name) : NULL;
}

static const struct wall_stack *keep_stack(struct wall_names *names, const struct frame *frames,
					   int nr)
{
	struct strbuf *text = &names->scratch;
	struct wall_stack *stack;

	for (int i = 0; i < nr; i++)
		wall__need_memory(!folded__add_frame(text, i, frames[nr - 1 - i].name));
	/* The table has only tamed text, so a stack that is found as it is needs no taming. */
	stack = idmap__find(&names->stacks, (long)text->buf);
	if (stack)
		return stack;
	text__tame(text->buf);
	stack = idmap__find(&names->stacks, (long)text->buf);
	if (!stack) {
		stack = wall__or_exit(zalloc(sizeof(*stack) + text->len + 1));
		memcpy(stack->frames, text->buf, text->len);
		set_leaf_and_caller(names, stack, frames, nr);
		wall__add(&names->stacks, stack->frames, stack);
	}
	return stack;
}

const struct wall_stack *wall_names__stack(struct wall_names *names, struct machine *machine,
					   struct perf_sample *sample)
{
	const struct evsel *evsel = sample->evsel;
	const struct wall_stack *stack = NULL;
	struct frame frames[MAX_FRAMES];
	struct addr_location place;
	int nr;

	/* Without a call chain, a switch's address says only that it was in the scheduler. */
	if (!evsel__has_callchain(evsel) && evsel->core.attr.type == PERF_TYPE_TRACEPOINT)
		return NULL;
	addr_location__init(&place);
	nr = machine__resolve(machine, &place, sample) ? 0 : resolve(&place, sample, frames);
	if (nr)
		stack = keep_stack(names, frames, nr);
	addr_location__exit(&place);
	return stack;
}
