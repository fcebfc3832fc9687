// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include <perf/event.h>
#include <string.h>
#include <sys/mman.h>
#include "snapshot/history/budget.h"
#include "snapshot/history/files.h"
#include "snapshot/history/mappings.h"

/* Takes a forgotten mapping's place, so that a reader does not go by an older one. */
#define FORGOTTEN	"[unknown]"
#define ANONYMOUS	"//anon"

/* Evictable spans may take 1/16 of the cap. The limit on their number bounds a copy's time. */
#define EVICTABLE_SHARE	16
#define EVICTABLE_MAX	65536
#define SPAN_COST	(sizeof(struct span) + BUDGET_OVERHEAD)

void mapping__copy(struct mapping *to, const struct mapping *from, struct mapped_files *files)
{
	*to = *from;
	to->file->refs++;
	if (to->binary)
		files->binder->get(to->binary);
}

void mapping__exit(struct mapping *map, struct mapped_files *files)
{
	if (map->binary)
		files->binder->put(files->binder, map->binary);
	mapped_files__put(files, map->file);
}

bool mapping__is_forgotten(const struct mapping *map)
{
	return !map->file->id.ino && !strcmp(map->file->name, FORGOTTEN);
}

/* The first span that ends above @addr. */
static struct span *span_from(const struct address_space *space, u64 addr)
{
	struct span *found = NULL;

	for (struct rb_node *node = space->spans.rb_node; node;) {
		struct span *span = rb_entry(node, struct span, node);

		if (addr >= span->map.end) {
			node = node->rb_right;
			continue;
		}
		found = span;
		if (addr >= span->map.start)
			break;
		node = node->rb_left;
	}
	return found;
}

struct span *space__find(const struct address_space *space, u64 addr)
{
	struct span *span = space ? span_from(space, addr) : NULL;

	return span && span->map.start <= addr ? span : NULL;
}

struct span *space__find_or_gap(const struct address_space *space, u64 addr, u64 *start, u64 *end)
{
	struct span *span = span_from(space, addr), *below;

	if (span && span->map.start <= addr) {
		*start = span->map.start;
		*end = span->map.end;
		return span;
	}
	below = span ? span__prev(span) : rb_entry_safe(rb_last(&space->spans), struct span, node);
	*start = below ? below->map.end : 0;
	*end = span ? span->map.start : (u64)-1;
	return NULL;
}

static bool starts_lower(struct rb_node *a, const struct rb_node *b)
{
	return rb_entry(a, struct span, node)->map.start <
	       rb_entry(b, struct span, node)->map.start;
}

/* Stops counting it as pinned or evictable. A forgotten span is neither. */
static void unrank(struct address_space *space, struct mapped_files *files, struct span *span)
{
	if (list_empty(&span->lru)) {
		space->nr_pinned -= !mapping__is_forgotten(&span->map);
		return;
	}
	list_del_init(&span->lru);
	files->nr_evictable--;
	if (!--space->nr_evictable)
		list_del(&space->crowded);
}

static struct span *span__new(struct mapped_files *files, const struct mapping *map)
{
	struct span *span = budget__zalloc(files->budget, sizeof(*span));

	if (span) {
		mapping__copy(&span->map, map, files);
		INIT_LIST_HEAD(&span->lru);
	}
	return span;
}

static void span__delete(struct span *span, struct mapped_files *files)
{
	mapping__exit(&span->map, files);
	budget__free(files->budget, span, sizeof(*span));
}

/* No other span may have its addresses. */
static void link_span(struct address_space *space, struct mapped_files *files, struct span *span,
		      bool is_evictable)
{
	rb_add(&span->node, &space->spans, starts_lower);
	space->nr_spans++;
	if (mapping__is_forgotten(&span->map))
		return;
	if (!is_evictable) {
		space->nr_pinned++;
		return;
	}
	list_add_tail(&span->lru, &space->evictable);
	files->nr_evictable++;
	if (!space->nr_evictable++)
		list_add_tail(&space->crowded, &files->crowded);
}

static void remove_span(struct address_space *space, struct mapped_files *files, struct span *span)
{
	unrank(space, files, span);
	rb_erase(&span->node, &space->spans);
	space->nr_spans--;
	span__delete(span, files);
}

struct address_space *space__get(struct address_space *space)
{
	if (space)
		space->refs++;
	return space;
}

void space__put(struct address_space *space, struct mapped_files *files, const void *user)
{
	if (!space)
		return;
	if (space->owner == user)
		space->owner = NULL;
	if (--space->refs)
		return;
	while (space->spans.rb_node)
		remove_span(space, files, rb_entry(space->spans.rb_node, struct span, node));
	budget__free(files->budget, space, sizeof(*space));
}

static void filter_code(struct address_space *space, const struct mapping *map)
{
	u64 first = map->start >> SPACE_FILTER_SHIFT, last = (map->end - 1) >> SPACE_FILTER_SHIFT;

	if (!(map->prot & PROT_EXEC)) {
		space->has_data = true;
		return;
	}
	space->is_wide |= map->end > 1ULL << 32;
	for (u64 i = first; i <= last && i < first + SPACE_FILTER_BITS; i++)
		__set_bit(i % SPACE_FILTER_BITS, space->code_filter);
}

/* Anonymous and forgotten mappings differ only in their addresses, so they can merge. */
static bool can_merge(const struct mapping *a, const struct mapping *b)
{
	return a->file == b->file && a->prot == b->prot && !a->file->id.ino &&
	       (!strcmp(a->file->name, ANONYMOUS) || mapping__is_forgotten(a));
}

/* Makes the span count as a new mapping, which needs a new note. */
static void renew(struct span *span, struct mapped_files *files, u64 time)
{
	span->map.id = ++files->last_mapping_id;
	span->map.time = time;
	span->noted_in = 0;
}

/* Merges @span with each neighbour that allows it, across any gap between them. */
static void merge(struct address_space *space, struct mapped_files *files, struct span *span)
{
	struct span *below = span__prev(span), *above = span__next(span);

	if (below && can_merge(&span->map, &below->map)) {
		span->map.start = below->map.start;
		span->map.pgoff = below->map.pgoff;
		span->map.time = max(span->map.time, below->map.time);
		remove_span(space, files, below);
	}
	if (above && can_merge(&span->map, &above->map)) {
		span->map.end = above->map.end;
		span->map.time = max(span->map.time, above->map.time);
		remove_span(space, files, above);
	}
	filter_code(space, &span->map);
}

static void forget(struct address_space *space, struct mapped_files *files, struct span *span,
		   struct mapped_file *nothing, u64 time)
{
	unrank(space, files, span);
	mapping__exit(&span->map, files);
	nothing->refs++;
	span->map.file = nothing;
	span->map.binary = NULL;
	span->map.prot = PROT_READ | PROT_EXEC;
	space->has_forgotten = true;
	renew(span, files, time);
	merge(space, files, span);
}

static struct address_space *most_crowded(struct mapped_files *files)
{
	struct address_space *space, *most;

	most = list_first_entry(&files->crowded, struct address_space, crowded);
	list_for_each_entry(space, &files->crowded, crowded)
		most = space->nr_evictable > most->nr_evictable ? space : most;
	return most;
}

/* Forgets spans of the most crowded spaces, until the evictable ones fit their allowance. */
static void keep_allowance(struct mapped_files *files, u64 time)
{
	u64 allowed = min_t(u64, files->budget->cap / EVICTABLE_SHARE / SPAN_COST, EVICTABLE_MAX);
	struct mapped_file *nothing;

	if (files->nr_evictable <= allowed)
		return;
	nothing = mapped_files__get(files, &(struct file_id){}, FORGOTTEN, false);
	if (!nothing)
		return;
	while (files->nr_evictable > allowed) {
		struct address_space *space = most_crowded(files);

		for (unsigned int nr = space->nr_evictable / 8 + 1; nr; nr--)
			forget(space, files, list_first_entry(&space->evictable, struct span, lru),
			       nothing, time);
	}
	mapped_files__put(files, nothing);
}

static int copy_span(struct address_space *to, struct mapped_files *files, const struct span *from)
{
	struct span *span = span__new(files, &from->map);

	if (!span)
		return -ENOMEM;
	span->noted_in = from->noted_in;
	span->note = from->note;
	link_span(to, files, span, !list_empty(&from->lru));
	return 0;
}

static int copy_spans(struct address_space *to, struct mapped_files *files,
		      const struct address_space *from)
{
	const struct span *span = span_from(from, 0);
	int err = 0;

	for (; span && !err; span = span__next(span))
		err = list_empty(&span->lru) ? copy_span(to, files, span) : 0;
	list_for_each_entry(span, &from->evictable, lru)
		err = err ?: copy_span(to, files, span);
	return err;
}

size_t space__copy_size(const struct address_space *space)
{
	return space && space->refs > 1 ? sizeof(*space) + space->nr_spans * SPAN_COST : 0;
}

static int make_private(struct address_space **shared, struct mapped_files *files, const void *user)
{
	struct address_space *old = *shared, *new;

	if (old && old->refs == 1)
		return 0;
	new = budget__zalloc(files->budget, sizeof(*new));
	if (!new)
		return -ENOMEM;
	new->refs = 1;
	INIT_LIST_HEAD(&new->evictable);
	if (old && copy_spans(new, files, old)) {
		space__put(new, files, user);
		return -ENOMEM;
	}
	if (old) {
		new->owner = old->owner == user ? user : NULL;
		new->program = old->program;
		new->jit_dump = old->jit_dump;
		new->has_data = old->has_data;
		new->has_forgotten = old->has_forgotten;
		new->is_wide = old->is_wide;
		memcpy(new->code_filter, old->code_filter, sizeof(new->code_filter));
	}
	space__put(old, files, user);
	*shared = new;
	return 0;
}

int space__make_owner(struct address_space **space, struct mapped_files *files, const void *user,
		      u64 time)
{
	if (make_private(space, files, user))
		return -ENOMEM;
	for (struct span *span = span_from(*space, 0); span; span = span__next(span))
		span->noted_in = 0;
	(*space)->owner = user;
	keep_allowance(files, time);
	return 0;
}

static bool is_crowded(const struct address_space *space)
{
	return space->nr_evictable || space->nr_pinned >= SPACE_PINNED_SPANS;
}

static void cut_front(struct mapping *map, u64 start)
{
	map->pgoff += start - map->start;
	map->start = start;
}

static int split(struct address_space *space, struct mapped_files *files, struct span *span,
		 u64 start, u64 end)
{
	struct span *rest = span__new(files, &span->map);

	if (!rest)
		return -ENOMEM;
	span->map.end = start;
	cut_front(&rest->map, end);
	renew(rest, files, rest->map.time);
	link_span(space, files, rest, is_crowded(space));
	return 0;
}

static int clear_range(struct address_space *space, struct mapped_files *files, u64 start, u64 end)
{
	struct span *span = span_from(space, start), *next;

	if (span && span->map.start < start && span->map.end > end)
		return split(space, files, span, start, end);

	for (; span && span->map.start < end; span = next) {
		next = span__next(span);
		if (span->map.start < start)
			span->map.end = start;
		else if (span->map.end > end)
			cut_front(&span->map, end);
		else
			remove_span(space, files, span);
	}
	return 0;
}

static struct span *insert(struct address_space *space, struct mapped_files *files,
			   const struct mapping *map)
{
	bool is_first_jit_dump = !space->jit_dump && mapped_file__is_jit_dump(map->file);
	struct span *span = span__new(files, map);
	bool crowded;

	if (!span)
		return NULL;
	if (clear_range(space, files, map->start, map->end)) {
		span__delete(span, files);
		return NULL;
	}
	crowded = is_crowded(space);
	renew(span, files, map->time);
	link_span(space, files, span, crowded && !is_first_jit_dump);
	filter_code(space, map);
	if (crowded)
		merge(space, files, span);

	if (mapped_file__is_jit_dump(map->file))
		space->jit_dump = map->start;
	else if (!space->program && map->file->is_binary)
		space->program = map->start;
	return span;
}

struct span *space__add(struct address_space **space, struct mapped_files *files, const void *user,
			const struct perf_record_mmap2 *record, u64 time)
{
	struct file_id id = { record->maj, record->min, record->ino, record->ino_generation };
	struct mapping map = {
		.file	= mapped_files__get(files, &id, record->filename, record->prot & PROT_EXEC),
		.start	= record->start,
		.end	= record->start + record->len,
		.pgoff	= record->pgoff,
		.time	= time,
		.prot	= record->prot,
		.flags	= record->flags,
		/* We ask for no build ids; some kernels leak the flag from other recorders. */
		.misc	= record->header.misc & ~PERF_RECORD_MISC_MMAP_BUILD_ID,
	};
	struct span *span;

	if (!map.file)
		return NULL;
	keep_allowance(files, time);

	/* Nothing changes if a span covers it already, as when a JIT toggles write access. */
	span = space__find(*space, map.start);
	if (!span || span->map.end < map.end || !can_merge(&span->map, &map))
		span = make_private(space, files, user) ? NULL : insert(*space, files, &map);
	mapped_files__put(files, map.file);
	return span;
}
