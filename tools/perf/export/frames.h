/* SPDX-License-Identifier: GPL-2.0 */
/* How every export names a frame, and tells that a stack lacks its outer ones. */
#ifndef __PERF_EXPORT_FRAMES_H
#define __PERF_EXPORT_FRAMES_H

#include "unwind/mode.h"
#include "util/dso.h"
#include "util/event.h"
#include "util/evsel.h"
#include "util/sample.h"
#include "util/symbol.h"

/* The root of a stack that lacks its outer frames. */
#define TRUNCATED_FRAME "[truncated]"

/* Either may be NULL. */
static inline const char *frame__name(const struct dso *dso, const struct symbol *symbol)
{
	return symbol ? symbol->name : dso ? dso__short_name(dso) : "[unknown]";
}

/* Whether the kernel or the unwinder stopped short. Call it just after unwinding @sample. */
static inline bool perf_sample__lacks_root(const struct perf_sample *sample)
{
	const struct perf_event_attr *attr = &sample->evsel->core.attr;
	u64 most = attr->sample_max_stack ?: PERF_MAX_STACK_DEPTH, nr = 0;

	if (attr->sample_type & PERF_SAMPLE_STACK_USER)
		return sample->user_stack.size && unwind_was_cut;
	if (!sample->callchain || sample->callchain->nr < most)
		return false;
	for (u64 i = 0; i < sample->callchain->nr; i++)
		nr += sample->callchain->ips[i] < PERF_CONTEXT_MAX;
	return nr >= most;
}

#endif /* __PERF_EXPORT_FRAMES_H */
