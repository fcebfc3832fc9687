// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <perf/event.h>
#include <string.h>
#include "snapshot/history/budget.h"
#include "snapshot/history/kernel-names.h"

/* No record says that a cgroup is gone, so the oldest names give way. */
#define MAX_CGROUP_BYTES (64UL * 1024)

void kernel_names__put(struct kernel_names *set, struct budget *budget)
{
	if (set && !--set->refs)
		budget__free(budget, set, sizeof(*set) + set->capacity);
}

static void kernel_names__append(struct kernel_names *set, const union perf_event *event)
{
	memcpy(set->records + set->size, event, event->header.size);
	set->size += event->header.size;
}

static size_t cgroup_bytes(const struct kernel_names *set)
{
	size_t bytes = 0;

	for (size_t at = 0; set && at < set->size;) {
		const struct perf_event_header *header = (const void *)set->records + at;

		bytes += header->type == PERF_RECORD_CGROUP ? header->size : 0;
		at += header->size;
	}
	return bytes;
}

/* Replaces the caller's reference in @set with one to the set after @event. */
int kernel_names__apply(struct kernel_names **set, struct budget *budget,
			const union perf_event *event)
{
	struct kernel_names *old = *set, *new;
	size_t old_size = old ? old->size : 0, capacity = old_size + event->header.size;
	bool is_symbol = event->header.type == PERF_RECORD_KSYMBOL;
	size_t names = cgroup_bytes(old);

	new = budget__zalloc(budget, sizeof(*new) + capacity);
	if (!new)
		return -ENOMEM;
	new->refs = 1;
	new->capacity = capacity;

	for (size_t at = 0; at < old_size;) {
		const union perf_event *known = (const void *)old->records + at;

		if (known->header.type == PERF_RECORD_CGROUP && names > MAX_CGROUP_BYTES)
			names -= known->header.size;
		else if (known->header.type == PERF_RECORD_CGROUP || !is_symbol ||
			 known->ksymbol.addr != event->ksymbol.addr)
			kernel_names__append(new, known);
		at += known->header.size;
	}
	if (!is_symbol || !(event->ksymbol.flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER))
		kernel_names__append(new, event);

	kernel_names__put(old, budget);
	*set = new;
	return 0;
}
