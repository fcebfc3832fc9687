/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each process has mapped, as a tree of spans that do not overlap. Main thread only.
 *
 * The kernel reports no unmapping, so a JIT's tree would grow for ever. Two things bound a tree
 * with many spans, which is called crowded. Anonymous neighbours merge, which no reader can
 * tell. And the evictable spans of all trees share an allowance, beyond which the largest tree
 * forgets those that were least recently used.
 */
#ifndef __PERF_SNAPSHOT_HISTORY_MAPPINGS_H
#define __PERF_SNAPSHOT_HISTORY_MAPPINGS_H

#include <linux/bitmap.h>
#include <linux/list.h>
#include <linux/rbtree.h>
#include <linux/types.h>

struct binary;
struct map_note;
struct mapped_file;
struct mapped_files;
struct perf_record_mmap2;

/* One MMAP2 record's contents. Each copy has its own references to @file and @binary. */
struct mapping {
	struct mapped_file	*file;
	struct binary		*binary;
	u64			start, end, pgoff;
	u64			time;
	/* Identifies it within its process. It keeps the id when later mappings cut it shorter. */
	unsigned long		id;
	u32			flags;
	u16			prot, misc;
};

/* The part of a mapping that no later one hides. */
struct span {
	struct rb_node		node;
	struct mapping		map;
	/* The latest chunk that has a note of it for the space's owner, and that note. */
	u64			noted_in;
	struct map_note		*note;
	/* In the space's list of evictable spans, if it is one. */
	struct list_head	lru;
};

/* A space's first spans are pinned, and never forgotten. Any beyond this many are evictable. */
#define SPACE_PINNED_SPANS	256

/* A bitmap with a bit for each 256K of addresses, folded, which is set where there is code. */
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
	/* In the list of struct mapped_files, while it has evictable spans. */
	struct list_head	crowded;

	/* Addresses in the program and in its jitdump file, or 0. */
	u64			program, jit_dump;
	/* Some mappings are not code; some code lies above 4G; some spans have been forgotten. */
	bool			has_data, is_wide, has_forgotten;
	DECLARE_BITMAP(code_filter, SPACE_FILTER_BITS);
};

void mapping__copy(struct mapping *to, const struct mapping *from, struct mapped_files *files);
void mapping__exit(struct mapping *map, struct mapped_files *files);
/* Whether it is the placeholder of evicted spans. */
bool mapping__is_forgotten(const struct mapping *map);

/* NULL is the empty space. @user is the process that holds the reference. */
struct address_space *space__get(struct address_space *space);
void space__put(struct address_space *space, struct mapped_files *files, const void *user);

/*
 * Makes @user the owner, whose samples may mark the spans. Returns 0, or -ENOMEM at the cap.
 * This and the next replace a shared *@space with a private copy.
 */
int space__make_owner(struct address_space **space, struct mapped_files *files, const void *user,
		      u64 time);
/* Returns the span that now has the record's addresses, or NULL at the cap. */
struct span *space__add(struct address_space **space, struct mapped_files *files, const void *user,
			const struct perf_record_mmap2 *record, u64 time);
/* The bytes that such a copy would take, or 0 if none is needed. */
size_t space__copy_size(const struct address_space *space);

struct span *space__find(const struct address_space *space, u64 addr);
/* Also gives the range of addresses around @addr that have the same result. */
struct span *space__find_or_gap(const struct address_space *space, u64 addr, u64 *start, u64 *end);

/* False for most addresses that are not in code, and for none that is. */
static inline bool space__may_have_code(const struct address_space *space, u64 addr)
{
	return test_bit((addr >> SPACE_FILTER_SHIFT) % SPACE_FILTER_BITS, space->code_filter);
}

/* Marks the span as just used, so that it is evicted last. */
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
