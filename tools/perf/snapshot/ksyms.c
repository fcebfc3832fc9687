// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <perf/event.h>
#include <string.h>
#include "snapshot/budget.h"
#include "snapshot/ksyms.h"

void ksyms__put(struct ksyms *set, struct budget *budget)
{
	if (set && !--set->refs)
		budget__free(budget, set, sizeof(*set) + set->capacity);
}

static void ksyms__append(struct ksyms *set, const union perf_event *event)
{
	memcpy(set->records + set->size, event, event->header.size);
	set->size += event->header.size;
}

/* Replaces the caller's reference in @set with one to the set after @event. */
int ksyms__apply(struct ksyms **set, struct budget *budget, const union perf_event *event)
{
	struct ksyms *old = *set, *new;
	size_t old_size = old ? old->size : 0, capacity = old_size + event->header.size;

	new = budget__zalloc(budget, sizeof(*new) + capacity);
	if (!new)
		return -ENOMEM;
	new->refs = 1;
	new->capacity = capacity;

	for (size_t at = 0; at < old_size;) {
		const union perf_event *known = (const void *)old->records + at;

		if (known->ksymbol.addr != event->ksymbol.addr)
			ksyms__append(new, known);
		at += known->header.size;
	}
	if (!(event->ksymbol.flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER))
		ksyms__append(new, event);

	ksyms__put(old, budget);
	*set = new;
	return 0;
}
