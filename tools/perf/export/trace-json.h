/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Chrome's trace event format, which Perfetto and other timeline viewers read. Events are
 * written as they come, one on each line. Times are in nanoseconds, and names must have been
 * through text__tame().
 */
#ifndef __PERF_EXPORT_TRACE_JSON_H
#define __PERF_EXPORT_TRACE_JSON_H

#include <stdio.h>
#include "common/json.h"

struct trace_json {
	FILE		*out;
	struct json	json;
	u64		nr_events, nr_flows;
};

/* A moment on a thread's track. */
struct trace_point {
	int	pid, tid;
	u64	time;
};

/* A slice of a track. The viewer shows its arguments. One whose value is NULL is left out. */
struct trace_slice {
	const char	*name;
	struct {
		const char	*name, *value;
	} arguments[3];
};

/* Nothing is written before the first event, so an export that is refused prints nothing. */
void trace_json__begin(struct trace_json *trace, FILE *out);
/* Completes the file if it has an event, and frees all but the counts. */
void trace_json__end(struct trace_json *trace);

void trace_json__name_process(struct trace_json *trace, int pid, const char *name);
/* Names a thread's track, and also its process if it is the main thread. */
void trace_json__name_thread(struct trace_json *trace, int pid, int tid, const char *name);
/* A track's slices must nest. */
void trace_json__begin_slice(struct trace_json *trace, struct trace_point at,
			     struct trace_slice slice);
void trace_json__end_slice(struct trace_json *trace, struct trace_point at, const char *name);
/* Writes @nr slices from @start to @end, each inside the one before, but for those with no name. */
void trace_json__slices(struct trace_json *trace, struct trace_point start, u64 end,
			const struct trace_slice *slices, int nr);
/* Writes an arrow between the slices at two points. */
void trace_json__flow(struct trace_json *trace, const char *name, struct trace_point from,
		      struct trace_point to);
/* Marks a moment on one track, or across all. */
void trace_json__instant(struct trace_json *trace, struct trace_point at, struct trace_slice event,
			 bool is_global);
/* Each @name of a process is a track of its own. It has the finite @value until the next. */
void trace_json__counter(struct trace_json *trace, int pid, u64 time, const char *name,
			 double value);

#endif /* __PERF_EXPORT_TRACE_JSON_H */
