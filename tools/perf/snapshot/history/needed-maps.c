// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/mman.h>
#include "snapshot/history/files.h"
#include "snapshot/history/needed-maps.h"

/* The most other segments of a file on each side of its code. */
#define MAX_SEGMENTS	4
#define MAX_COMPANIONS	(2 * MAX_SEGMENTS + 1)

struct search {
	struct needed_maps	*needed;
	struct address_space	*space;
	u64			chunk, time;
	/* The span or gap of the last address, so that its neighbours need no search. */
	u64			start, size;
};

static void add(struct needed_maps *needed, struct span *span)
{
	if (span)
		needed->all[needed->nr++].span = span;
}

/* Some unwinders find their tables, and the load address, through a file's other segments. */
static void add_segments(struct needed_maps *needed, const struct span *code,
			 struct span *(*step)(const struct span *))
{
	struct span *span = step(code);

	for (int i = 0; i < MAX_SEGMENTS && span && span->map.file == code->map.file; i++) {
		if (!(span->map.prot & PROT_EXEC))
			add(needed, span);
		span = step(span);
	}
}

/* Adds the other mappings that a reader needs to make sense of @span. */
static void add_companions(struct needed_maps *needed, const struct address_space *space,
			   const struct span *span)
{
	if (span->map.file->is_binary) {
		add_segments(needed, span, span__prev);
		add_segments(needed, span, span__next);
	} else if (!strcmp(span->map.file->name, "[vdso]")) {
		/* The program tells which of the kernel's vDSOs this is. */
		if (!space->is_wide && space->program)
			add(needed, space__find(space, space->program));
	} else if (space->jit_dump) {
		add(needed, space__find(space, space->jit_dump));
	}
}

/* Adds a mapping that the sample hit, after its companions. */
static void add_lead(struct search *search, struct span *span)
{
	struct needed_maps *needed = search->needed;
	unsigned int first = needed->nr;

	for (unsigned int i = 0; i < needed->nr; i++) {
		if (needed->all[i].span == span && needed->all[i].lead == i)
			return;
	}
	if (needed->nr + MAX_COMPANIONS >= NEEDED_MAPS_MAX) {
		needed->forgotten = true;
		return;
	}
	add_companions(needed, search->space, span);
	add(needed, span);
	for (unsigned int i = first; i < needed->nr; i++)
		needed->all[i].lead = needed->nr - 1;
	space__touch(search->space, span);
}

static struct span *look_up(struct search *search, u64 addr)
{
	struct span *span;
	u64 end;

	span = space__find_or_gap(search->space, addr, &search->start, &end);
	search->size = end - search->start;
	return span;
}

static void hit(struct search *search, struct span *span)
{
	if (search->space->has_forgotten && mapping__is_forgotten(&span->map))
		search->needed->forgotten = true;
	if (span->noted_in == search->chunk)
		map_note__hit(span->note, search->time);
	else
		add_lead(search, span);
}

static __always_inline void try_code(struct search *search, u64 addr)
{
	struct span *span;

	if (!space__may_have_code(search->space, addr) || addr - search->start < search->size)
		return;
	span = look_up(search, addr);
	if (span && span->map.prot & PROT_EXEC)
		hit(search, span);
}

/* In a 32-bit process, each half of a word may be an address. */
static void try_words(struct search *search, const u64 *word, const u64 *end)
{
	if (search->space->is_wide) {
		for (; word < end; word++)
			try_code(search, *word);
		return;
	}
	for (; word < end; word++) {
		try_code(search, (u32)*word);
		try_code(search, *word >> 32);
	}
}

void needed_maps__find(struct needed_maps *needed, const struct history *history,
		       const struct process *process, const union perf_event *sample)
{
	const struct record_origin *from = layout__origin(&history->layout, sample);
	/* The sample's own address comes right before its origin, and a data address after it. */
	const u64 *ip = (const u64 *)from - 1, *rest = (const u64 *)(from + 1);
	const u64 *end = (const void *)sample + sample->header.size;
	struct search search = {
		.needed = needed, .space = process->maps, .time = from->time,
		.chunk = history->last_seq,
	};
	struct span *span = look_up(&search, *ip);

	if (span)
		hit(&search, span);
	try_words(&search, rest, end);

	span = search.space->has_data && rest < end ? space__find(search.space, *rest) : NULL;
	if (span)
		hit(&search, span);
}

void needed_maps__note(const struct needed_maps *needed, struct history *history,
		       const struct process *process, u64 time)
{
	struct binary_binder *binder = history->files->binder;

	for (unsigned int i = 0; i < needed->nr; i++) {
		const struct needed_map *hit = &needed->all[i];
		struct span *span = hit->span, *lead = needed->all[hit->lead].span;
		struct map_note *note;

		/*
		 * A file's other segments need no binary of their own: they use that of its
		 * code.
		 */
		if (span->map.file->is_binary && (span == lead || span->map.file != lead->map.file))
			binder->bind(binder, &span->map, process, time);
		note = history__note_map(history, process->pid, &span->map, hit->lead - i, time);
		if (span == lead) {
			span->note = note;
			span->noted_in = history->last_seq;
		}
	}
}
