/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_MAPPINGS_H
#define __PERF_SNAPSHOT_MAPPINGS_H

#include <linux/types.h>

struct mapped_file;
struct mapped_files;
struct perf_record_mmap2;

/*
 * An address space is a list of these, newest first; NULL is the empty one.
 * A list never changes: a new mapping goes in front and shares the rest. So a
 * fork, or keeping an address space as it once was, costs one reference, and
 * the dump thread reads lists without a lock.
 */
struct mapping {
	struct mapping		*older;
	struct mapped_file	*file;
	u64			start, len, pgoff;
	u64			time;
	u32			prot, flags;
	unsigned int		refs;
	/* The length of the list from here, and the length at which to prune it. */
	unsigned int		count, prune_at;
	u16			misc;
};

static inline struct mapping *mappings__get(struct mapping *list)
{
	if (list)
		list->refs++;
	return list;
}

void mappings__put(struct mapping *list, struct mapped_files *files);
int mappings__add(struct mapping **list, struct mapped_files *files,
		  const struct perf_record_mmap2 *map, u64 time);
const struct mapping *mappings__find(const struct mapping *list, u64 addr);

#endif /* __PERF_SNAPSHOT_MAPPINGS_H */
