// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include "snapshot/history/budget.h"
#include "snapshot/history/files.h"
#include "snapshot/history/kernel-names.h"
#include "snapshot/history/layout.h"
#include "snapshot/store/crash-store.h"

/* No record says that a cgroup is gone, so the oldest names give way. */
#define MAX_CGROUP_BYTES (64UL * 1024)

void kernel_names__put(struct kernel_names *set, struct mapped_files *files)
{
	if (!set || --set->refs)
		return;
	crash_store__remove(files->crash, &set->stored);
	budget__free(files->budget, set, sizeof(*set) + set->capacity);
}

static void kernel_names__append(struct kernel_names *set, const union perf_event *event)
{
	memcpy(set->records + set->size, event, event->header.size);
	set->size += event->header.size;
}

int kernel_names__apply(struct kernel_names **set, struct mapped_files *files,
			const union perf_event *event)
{
	static const struct kernel_names none;
	const struct kernel_names *old = *set ?: &none;
	size_t capacity = old->size + event->header.size, cgroup_bytes = 0;
	bool is_symbol = event->header.type == PERF_RECORD_KSYMBOL;
	const union perf_event *known;
	struct kernel_names *new;

	new = budget__zalloc(files->budget, sizeof(*new) + capacity);
	if (!new)
		return -ENOMEM;
	new->refs = 1;
	new->capacity = capacity;

	for_each_record(known, old->records, old->size)
		cgroup_bytes += known->header.type == PERF_RECORD_CGROUP ? known->header.size : 0;
	for_each_record(known, old->records, old->size) {
		if (known->header.type == PERF_RECORD_CGROUP && cgroup_bytes > MAX_CGROUP_BYTES)
			cgroup_bytes -= known->header.size;
		else if (known->header.type == PERF_RECORD_CGROUP || !is_symbol ||
			 known->ksymbol.addr != event->ksymbol.addr)
			kernel_names__append(new, known);
	}
	if (!is_symbol || !(event->ksymbol.flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER))
		kernel_names__append(new, event);

	kernel_names__put(*set, files);
	*set = new;
	return 0;
}
