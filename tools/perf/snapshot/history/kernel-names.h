/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The names that the kernel announces only once: of BPF programs and trampolines, and of the
 * cgroups made since the start. A snapshot needs them long after their records have left the
 * window, so each chunk refers to the set as it was then. Main thread only, but a dump may read
 * a set.
 */
#ifndef __PERF_SNAPSHOT_HISTORY_KERNEL_NAMES_H
#define __PERF_SNAPSHOT_HISTORY_KERNEL_NAMES_H

#include <linux/compiler.h>
#include <linux/types.h>

struct mapped_files;
union perf_event;

/* KSYMBOL and CGROUP records, end to end. A set never changes. NULL is the empty set. */
struct kernel_names {
	unsigned int	refs;
	/* Its entry in the store, once a chunk has needed one. */
	u32		stored;
	size_t		size, capacity;
	char		records[] __aligned(8);
};

static inline struct kernel_names *kernel_names__get(struct kernel_names *set)
{
	if (set)
		set->refs++;
	return set;
}

void kernel_names__put(struct kernel_names *set, struct mapped_files *files);
/* Replaces the reference in @set with one to the set after @event. Returns 0 or -ENOMEM. */
int kernel_names__apply(struct kernel_names **set, struct mapped_files *files,
			const union perf_event *event);

#endif /* __PERF_SNAPSHOT_HISTORY_KERNEL_NAMES_H */
