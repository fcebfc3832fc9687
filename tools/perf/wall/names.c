// SPDX-License-Identifier: GPL-2.0
#include <linux/ctype.h>
#include <linux/string.h>
#include "common/compat.h"
#include "common/text.h"
#include "export/folded.h"
#include "export/frames.h"
#include "util/callchain.h"
#include "util/dso.h"
#include "util/event.h"
#include "util/evsel.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/symbol.h"
#include "wall/alloc.h"
#include "wall/format.h"
#include "wall/names.h"

#define MAX_FRAMES	1100
#define TEXT_MAX	1024
/* How many calls from the leaf may tell of a lock. */
#define LOCK_DEPTH	12

struct frame {
	const char	*name;
	struct dso	*dso;
	bool		is_named, in_kernel;
};

static const struct frame cut_frame = { .name = TRUNCATED_FRAME };

void wall_names__init(struct wall_names *names, const char *symbol)
{
	textmap__init(&names->texts);
	textmap__init(&names->stacks);
	textmap__init(&names->groups);
	names->symbol = symbol;
}

void wall_names__exit(struct wall_names *names)
{
	idmap__free(&names->texts);
	idmap__free(&names->stacks);
	idmap__free(&names->groups);
	strbuf_release(&names->scratch);
	for (int i = 0; i < WALL_KNOWN_CHAINS; i++)
		free(names->known[i].chain);
}

/* Returns a copy that is safe to print. */
static const char *keep_text(struct wall_names *names, const char *text)
{
	char tamed[TEXT_MAX], *kept = idmap__find(&names->texts, (long)text);

	if (kept)
		return kept;
	strlcpy(tamed, text, sizeof(tamed));
	text__tame(tamed);
	kept = idmap__find(&names->texts, (long)tamed);
	if (!kept) {
		kept = wall__or_exit(strdup(tamed));
		wall__add(&names->texts, kept, kept);
	}
	return kept;
}

/* A pool often numbers its threads. The group's own name then has a '*' for each number. */
static void join_group(struct wall_names *names, struct wall_thread *thread)
{
	char pattern[WALL_COMM_LEN];
	const char *key = keep_text(names, text__mask_numbers(thread->comm, pattern));
	struct wall_thread *group;

	group = wall__or_exit(idmap__find_or_add(&names->groups, (long)key, sizeof(*group)));
	group->first = group->first ?: thread;
	group->comm = !group->comm || group->comm == thread->comm ? thread->comm : key;
	group->nr_members += thread->group != group;
	thread->group = group;
}

void wall_names__set_comm(struct wall_names *names, struct wall_thread *thread, const char *comm)
{
	if (!strncmp(thread->raw_comm, comm, WALL_COMM_LEN - 1))
		return;
	memset(thread->raw_comm, 0, WALL_COMM_LEN);
	memcpy(thread->raw_comm, comm, strnlen(comm, WALL_COMM_LEN - 1));
	thread->comm = keep_text(names, thread->raw_comm);
	join_group(names, thread);
}

static struct frame frame_of(struct map *map, const struct symbol *symbol)
{
	struct dso *dso = map ? map__dso(map) : NULL;

	return (struct frame){
		.name = frame__name(dso, symbol),
		.dso = dso, .is_named = symbol, .in_kernel = dso && dso__kernel(dso),
	};
}

/* Every wait has one of these frames, and every wake-up the last. What they call is ours. */
static bool is_scheduler(const struct frame *frame)
{
	return frame->in_kernel &&
	       (!strcmp(frame->name, "__schedule") || !strcmp(frame->name, "schedule") ||
		!strcmp(frame->name, "try_to_wake_up"));
}

/* Fills @frames, from the leaf. Returns how many there are. */
static int resolve(const struct wall_names *names, struct addr_location *place,
		   struct perf_sample *sample, bool is_timer, struct frame *frames)
{
	struct callchain_cursor *cursor = get_tls_callchain_cursor();
	struct callchain_cursor_node *node;
	int nr = 0;

	if (!evsel__has_callchain(sample->evsel)) {
		frames[0] = frame_of(place->map, place->sym);
		return 1;
	}
	if (thread__resolve_callchain(place->thread, cursor, sample, NULL, NULL, MAX_FRAMES))
		return 0;
	callchain_cursor_commit(cursor);
	while (nr < MAX_FRAMES && (node = callchain_cursor_current(cursor))) {
		frames[nr] = names->has_marks && node->ip == WALL_CUT_IP && !node->ms.map ?
			     cut_frame : frame_of(node->ms.map, node->ms.sym);
		nr = !is_timer && is_scheduler(&frames[nr]) ? 0 : nr + 1;
		callchain_cursor_advance(cursor);
	}
	if (!names->has_marks && nr && (nr == MAX_FRAMES || perf_sample__lacks_root(sample)))
		frames[nr++] = cut_frame;
	return nr;
}

static bool is_in_name(char c)
{
	return isalnum(c) || c == '_' || c == '/';
}

/* A symbol may have a version, a class, arguments or a JIT compiler's notes around it. */
static bool has_function(const char *frames, const char *name)
{
	for (const char *at = frames; *name && (at = strstr(at, name)); at++) {
		if ((at == frames || !is_in_name(at[-1])) && !is_in_name(at[strlen(name)]))
			return true;
	}
	return false;
}

static bool has_any(const char *name, const char *const *parts)
{
	while (*parts && !strstr(name, *parts))
		parts++;
	return *parts;
}

/* Whether "lock" is a word of the name, as in mutex_lock or LockAcquire, or it is a known one. */
static bool names_a_lock(const char *name)
{
	static const char *const known[] = {
		"rwlock", "timedlock", "clocklock", "flock", "ObjectMonitor::enter", NULL,
	};
	/* Java, Python and C++ also wait for work in functions that are named for locks. */
	static const char *const others[] = {
		"LockSupport", "acquire_lock", "condition_variable", NULL,
	};

	for (const char *at = name; (at = strcasestr(at, "lock")); at++) {
		if ((at == name || !isalpha(at[-1]) || *at == 'L') && !islower(at[strlen("lock")]))
			return !has_any(name, others);
	}
	return has_any(name, known);
}

static bool waits_for_a_lock(const struct wall_stack *stack)
{
	static const char *const naps[] = { "nanosleep", "pause", NULL };

	if (!stack->nr_calls || has_any(stack->calls[stack->nr_calls - 1].name, naps))
		return false;
	for (int i = max(stack->nr_calls - LOCK_DEPTH, 0); i < stack->nr_calls; i++) {
		if (names_a_lock(stack->calls[i].name))
			return true;
	}
	return false;
}

/* libc waits for a mutex, a condition and a semaphore in the same few functions. */
static bool is_futex_helper(const struct wall_call *call)
{
	return call->library && call->library == call[-1].library &&
	       (strstr(call->name, "futex") || strstr(call->name, "lll_"));
}

/* Adds the frames of user space, or else of the kernel. @frames ends with the root. */
static void add_calls(struct wall_names *names, struct wall_stack *stack,
		      const struct frame *frames, int nr, bool in_kernel)
{
	for (const struct frame *frame = frames + nr; frame-- > frames;) {
		bool is_library = frame->dso && strstr(dso__short_name(frame->dso), ".so");

		if (frame->is_named && frame->in_kernel == in_kernel)
			stack->calls[stack->nr_calls++] = (struct wall_call){
				keep_text(names, frame->name), is_library ? frame->dso : NULL,
			};
	}
}

static void describe(struct wall_names *names, struct wall_stack *stack, const struct frame *frames,
		     int nr)
{
	const struct frame *root = &frames[nr - 1];
	const struct wall_call *calls = stack->calls;
	int entry = 0;

	add_calls(names, stack, frames, nr, false);
	while (entry < stack->nr_calls &&
	       (calls[entry].library || !strcmp(calls[entry].name, "_start")))
		entry++;
	stack->entry = entry < stack->nr_calls && root->name != cut_frame.name ? entry : -1;
	stack->is_lock = waits_for_a_lock(stack);
	while (stack->nr_calls > 1 && is_futex_helper(&calls[stack->nr_calls - 1]))
		stack->nr_calls--;
	if (!stack->nr_calls)
		add_calls(names, stack, frames, nr, true);
	if (!stack->nr_calls)
		stack->calls[stack->nr_calls++].name = keep_text(names, frames[0].name);
	for (int i = 0; i < stack->nr_calls; i++)
		stack->place = 31 * stack->place + (size_t)calls[i].name;
	stack->has_symbol = names->symbol && has_function(stack->frames, names->symbol);
	names->found_symbol |= stack->has_symbol;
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
		stack = wall__or_exit(zalloc(sizeof(*stack) + nr * sizeof(*stack->calls) +
					     text->len + 1));
		stack->calls = (void *)(stack + 1);
		stack->frames = memcpy(stack->calls + nr, text->buf, text->len);
		describe(names, stack, frames, nr);
		wall__add(&names->stacks, stack->frames, stack);
	}
	return stack;
}

static const struct wall_stack *find_stack(struct wall_names *names, struct machine *machine,
					   struct perf_sample *sample, bool is_timer)
{
	const struct wall_stack *stack = NULL;
	struct frame frames[MAX_FRAMES + 1];
	struct addr_location place;
	int nr = 0;

	addr_location__init(&place);
	if (!machine__resolve(machine, &place, sample))
		nr = resolve(names, &place, sample, is_timer, frames);
	if (nr)
		stack = keep_stack(names, frames, nr);
	addr_location__exit(&place);
	return stack;
}

const struct wall_stack *wall_names__stack(struct wall_names *names, struct machine *machine,
					   struct perf_sample *sample, bool is_timer)
{
	const struct ip_callchain *chain = sample->callchain;
	struct known_chain *known;
	u64 hash = sample->pid;
	size_t size;

	/* Without a call chain, a switch's address says only that it was in the scheduler. */
	if (!evsel__has_callchain(sample->evsel) && !is_timer)
		return NULL;
	if (is_timer || !names->has_marks)
		return find_stack(names, machine, sample, is_timer);

	for (u64 i = 0; i < chain->nr; i++)
		hash = 31 * hash + chain->ips[i];
	known = &names->known[hash % WALL_KNOWN_CHAINS];
	size = (1 + chain->nr) * sizeof(u64);
	if (!known->chain || known->pid != sample->pid || known->epoch != names->epoch ||
	    known->chain->nr != chain->nr || memcmp(known->chain, chain, size)) {
		free(known->chain);
		*known = (struct known_chain){
			wall__or_exit(memdup(chain, size)), sample->pid, names->epoch,
			find_stack(names, machine, sample, false),
		};
	}
	return known->stack;
}
