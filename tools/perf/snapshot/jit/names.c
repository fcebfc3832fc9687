// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include "common/array.h"
#include "common/clock.h"
#include "snapshot/jit/names.h"

/* These bound the memory and the time that a file of nothing but overlaps can cost. */
#define MAX_LINKS	(1U << 21)
#define MAX_CANDIDATES	256

/* A function in the list of one address. Link 0 ends a list. */
struct jit_link {
	u32	function, next;
	/* Neither it nor any later one was there before this time. */
	u64	after;
};

struct jit_history {
	u32	first;
	/* The functions before @current were all gone by @passed. */
	u32	current;
	u64	passed;
};

size_t jit_addresses__from(const struct jit_addresses *addresses, u64 address)
{
	size_t low = 0, high = addresses->nr;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (addresses->all[middle] < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool has_any(const struct jit_record *record, const struct jit_addresses *addresses)
{
	size_t index = jit_addresses__from(addresses, record->start);

	return index < addresses->nr && addresses->all[index] < record->end;
}

static bool starts_lower(struct rb_node *a, const struct rb_node *b)
{
	return rb_entry(a, struct jit_function, node)->record->start <
	       rb_entry(b, struct jit_function, node)->record->start;
}

/* Some function that has any of these addresses. No two in the tree @present overlap. */
static struct jit_function *find_overlap(const struct rb_root *present, u64 start, u64 end)
{
	for (struct rb_node *node = present->rb_node; node;) {
		struct jit_function *function = rb_entry(node, struct jit_function, node);

		if (end <= function->record->start)
			node = node->rb_left;
		else if (start >= function->record->end)
			node = node->rb_right;
		else
			return function;
	}
	return NULL;
}

/* A function that loses any of its addresses has been freed, so it loses them all. */
static void remove_range(struct rb_root *present, u64 start, u64 end, u64 time)
{
	struct jit_function *function;

	while ((function = find_overlap(present, start, end))) {
		function->gone = time;
		rb_erase(&function->node, present);
	}
}

/* Removes the code from its old address, and returns its name. */
static const char *move_out(struct rb_root *present, const struct jit_record *move)
{
	u64 from = *(const u64 *)move->data;
	const struct jit_function *old = find_overlap(present, from, from + 1);

	remove_range(present, from, from + 1, move->by);
	return old && old->record->start == from ? old->name : "";
}

int jit_functions__read(struct jit_functions *functions, const struct jit_log *log,
			const struct jit_addresses *wanted)
{
	struct rb_root present = RB_ROOT;
	const struct jit_record *record;

	/* Only the part that gets used takes memory. */
	functions->all = calloc(log->nr_records + 1, sizeof(*functions->all));
	functions->nr = 0;
	if (!functions->all)
		return -ENOMEM;
	/* Any function may yet move to a wanted address. */
	if (log->header.flags & JIT_LOG__MOVES)
		wanted = NULL;

	jit_log__for_each(log, record) {
		struct jit_function *function = &functions->all[functions->nr];
		const char *name = record->data;

		if (record->type == JIT_RECORD__CLEAR) {
			remove_range(&present, 0, ~0ULL, record->by);
			continue;
		}
		if (record->type == JIT_RECORD__MOVE)
			name = move_out(&present, record);
		remove_range(&present, record->start, record->end, record->by);
		if (wanted && !has_any(record, wanted))
			continue;
		*function = (struct jit_function){ .record = record, .name = name, .gone = NEVER };
		rb_add(&function->node, &present, starts_lower);
		functions->nr++;
	}
	return 0;
}

static int link_in_front(struct jit_names *names, struct jit_history *history, u32 function)
{
	u64 after = names->functions.all[function].record->after;
	size_t link = ++names->nr_links;

	if (link >= MAX_LINKS)
		return -E2BIG;
	if (!array__make_room(&names->links, &names->capacity, link))
		return -ENOMEM;
	if (history->first)
		after = min(after, names->links[history->first].after);
	names->links[link] = (struct jit_link){ function, history->first, after };
	history->first = link;
	history->current = link;
	return 0;
}

int jit_names__init(struct jit_names *names, const struct jit_log *log,
		    const struct jit_addresses *addresses, u64 since)
{
	int err;

	*names = (struct jit_names){
		.log = log, .histories = calloc(addresses->nr + 1, sizeof(*names->histories)),
	};
	err = names->histories ? jit_functions__read(&names->functions, log, addresses) : -ENOMEM;

	for (size_t i = names->functions.nr; i-- && !err;) {
		const struct jit_function *function = &names->functions.all[i];
		size_t at = jit_addresses__from(addresses, function->record->start);
		size_t end = jit_addresses__from(addresses, function->record->end);

		for (; at < end && function->gone > since && !err; at++)
			err = link_in_front(names, &names->histories[at], i);
	}
	return err;
}

void jit_names__exit(struct jit_names *names)
{
	free(names->functions.all);
	free(names->histories);
	free(names->links);
	*names = (struct jit_names){};
}

static const struct jit_function *function_of(const struct jit_names *names, u32 link)
{
	return &names->functions.all[names->links[link].function];
}

/* The first link whose function may not be gone yet. */
static u32 pass_the_gone(const struct jit_names *names, struct jit_history *history, u64 time)
{
	if (time < history->passed) {
		history->current = history->first;
		history->passed = 0;
	}
	while (history->current && function_of(names, history->current)->gone <= time) {
		history->passed = max(history->passed, function_of(names, history->current)->gone);
		history->current = names->links[history->current].next;
	}
	return history->current;
}

/* Before it had certainly come, a function whose name was dropped may have been there. */
static bool may_hide_another(const struct jit_log *log, const struct jit_record *record, u64 time)
{
	return log->header.flags & JIT_LOG__LOSSY && record->type != JIT_RECORD__LISTED &&
	       time < record->by;
}

const struct jit_function *jit_names__find(struct jit_names *names, size_t index, u64 time,
					   bool *doubt)
{
	u32 link = pass_the_gone(names, &names->histories[index], time);
	bool is_certain = time <= names->log->header.checked;
	const struct jit_function *found = NULL;

	for (int i = 0; link && names->links[link].after <= time; link = names->links[link].next) {
		const struct jit_function *function = function_of(names, link);

		if (++i > MAX_CANDIDATES) {
			is_certain = false;
			break;
		}
		if (function->record->after > time || function->gone <= time)
			continue;
		if (found ? strcmp(found->name, function->name) != 0 :
			    may_hide_another(names->log, function->record, time))
			is_certain = false;
		found = found ?: function;
	}
	if (found && is_certain && *found->name)
		return found;
	*doubt |= !!found;
	return NULL;
}
