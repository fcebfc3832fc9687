/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_HISTORY_MAPPINGS_H
#define __PERF_SNAPSHOT_HISTORY_MAPPINGS_H

#include <linux/bitmap.h>
#include <linux/list.h>
#include <linux/rbtree.h>
#include <linux/types.h>
#include <stdbool.h>

struct binary;
struct map_note;
struct mapped_file;
struct mapped_files;
struct perf_record_mmap2;

/* A value: each copy has its own references to @file and @binary. */
struct mapping {
	struct mapped_file	*file;
	struct binary		*binary;
	u64			start, end, pgoff;
	u64			time;
	/* Among one process's mappings, it stands for this file at these addresses, or fewer. */
	unsigned long		id;
	u32			flags;
	u16			prot, misc;
};

/* The part of a mapping that no later one hides. */
struct span {
	struct rb_node		node;
	struct mapping		map;
	/* History's chunk that has a note of it for the space's owner, and that note. */
	u64			noted_in;
	struct map_note		*note;
	/* In the space's extras, if it is one. */
	struct list_head	lru;
};

/* A space never forgets its first mappings. Those beyond this many are its extras. */
#define SPACE_PINNED_SPANS	256

#define SPACE_FILTER_BITS	1024
#define SPACE_FILTER_SHIFT	18

/* What a process has mapped now. A fork shares it, until one side changes it or is sampled. */
struct address_space {
	unsigned int		refs;
	/* The process that the spans' notes are for, or NULL. */
	const void		*owner;
	struct rb_root		spans;
	unsigned int		nr_spans, nr_pinned, nr_evictable;
	/* Least recently made or sampled first. */
	struct list_head	evictable;
	struct list_head	crowded;

	/* Addresses in the program and in its jitdump file, or 0. */
	u64			program, jit_dump;
	/* Some mappings are not code; some code lies above 4G; some have been forgotten. */
	bool			has_data, is_wide, has_forgotten;
	DECLARE_BITMAP(code_filter, SPACE_FILTER_BITS);
};

void mapping__copy(struct mapping *to, const struct mapping *from, struct mapped_files *files);
void mapping__exit(struct mapping *map, struct mapped_files *files);
bool mapping__is_forgotten(const struct mapping *map);

/* NULL is the empty space. */
struct address_space *space__get(struct address_space *space);
void space__put(struct address_space *space, struct mapped_files *files, const void *user);

/* These may put a copy in the place of @space. They fail at the memory cap. */
int space__make_owner(struct address_space **space, struct mapped_files *files, const void *user,
		      u64 time);
struct span *space__add(struct address_space **space, struct mapped_files *files, const void *user,
			const struct perf_record_mmap2 *record, u64 time);
size_t space__copy_size(const struct address_space *space);

struct span *space__find(const struct address_space *space, u64 addr);
struct span *space__find_or_gap(const struct address_space *space, u64 addr, u64 *start, u64 *end);

/* False for most addresses that are not in code, and for none that is. */
static inline bool space__may_have_code(const struct address_space *space, u64 addr)
{
	return test_bit((addr >> SPACE_FILTER_SHIFT) % SPACE_FILTER_BITS, space->code_filter);
}

static inline void space__touch(struct address_space *space, struct span *span)
{
	if (!list_empty(&span->lru))
		list_move_tail(&span->lru, &space->evictable);
}

static inline struct span *span__next(const struct span *span)
{
	return rb_entry_safe(rb_next(&span->node), struct span, node);
}

static inline struct span *span__prev(const struct span *span)
{
	return rb_entry_safe(rb_prev(&span->node), struct span, node);
}

#endif /* __PERF_SNAPSHOT_HISTORY_MAPPINGS_H */
