/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Draws samples on a timeline, as nested slices on each thread's track. A frame's slice goes on
 * for as long as the thread's samples follow each other and have that frame. It holds only each
 * thread's latest stack.
 */
#ifndef __PERF_EXPORT_FLAME_CHART_H
#define __PERF_EXPORT_FLAME_CHART_H

#include "export/profile.h"
#include "export/trace-json.h"
#include "util/hashmap.h"

struct flame_chart {
	struct trace_json	*trace;
	struct profile		*profile;
	/* Of struct track, by tid. */
	struct hashmap		tracks;
	struct strbuf		text;
};

void flame_chart__init(struct flame_chart *chart, struct trace_json *trace,
		       struct profile *profile);
/* Ends the slices that are still open. */
void flame_chart__exit(struct flame_chart *chart);

/*
 * Each thread's samples must come in the order of time. If memory is short, these make
 * profile__finish() fail. The first is for a sample of the @span before it, the second for an
 * event with no length.
 */
void flame_chart__add(struct flame_chart *chart, struct trace_point at, u64 span, u32 stack);
void flame_chart__mark(struct flame_chart *chart, struct trace_point at, const char *name,
		       u32 stack);
/* For a counter in the process of @at. It is written only when it changes. */
void flame_chart__set_parallelism(struct flame_chart *chart, struct trace_point at, u32 nr);

#endif /* __PERF_EXPORT_FLAME_CHART_H */
