/* SPDX-License-Identifier: GPL-2.0 */
/* What a timeline has beside its threads: a track of busy CPUs, and a snapshot's trigger. */
#ifndef __PERF_EXPORT_OVERVIEW_H
#define __PERF_EXPORT_OVERVIEW_H

#include "export/origin.h"
#include "export/trace-json.h"
#include "sched/busy-cpus.h"

/* The process that has these. No real one has an id so high. */
#define OVERVIEW_PID		(1 << 22)
/* For busy_cpus__init(). */
#define OVERVIEW_MAX_SLOTS	2000

static inline struct trace_point overview__at(u64 time)
{
	return (struct trace_point){ OVERVIEW_PID, OVERVIEW_PID, time };
}

/* @busy may be all zeroes. */
void overview__write(struct trace_json *trace, const struct busy_cpus *busy,
		     const struct export_origin *origin);

#endif /* __PERF_EXPORT_OVERVIEW_H */
