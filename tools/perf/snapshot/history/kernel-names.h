/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_HISTORY_KERNEL_NAMES_H
#define __PERF_SNAPSHOT_HISTORY_KERNEL_NAMES_H

#include <linux/compiler.h>
#include <linux/types.h>
#include <stddef.h>

struct budget;
union perf_event;

/*
 * The KSYMBOL records, end to end, of the BPF programs and trampolines that
 * exist at one moment, and the CGROUP records of the cgroups made since the start.
 * NULL if there are none. A set that is shared never changes.
 */
struct kernel_names {
	unsigned int	refs;
	size_t		size, capacity;
	char		records[] __aligned(8);
};

static inline struct kernel_names *kernel_names__get(struct kernel_names *set)
{
	if (set)
		set->refs++;
	return set;
}

void kernel_names__put(struct kernel_names *set, struct budget *budget);
int kernel_names__apply(struct kernel_names **set, struct budget *budget,
			const union perf_event *event);

#endif /* __PERF_SNAPSHOT_HISTORY_KERNEL_NAMES_H */
