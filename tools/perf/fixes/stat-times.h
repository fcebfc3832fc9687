/* SPDX-License-Identifier: GPL-2.0 */
/* Starts duration_time, user_time and system_time for a command. For builtin-stat.c. */
#ifndef __PERF_FIXES_STAT_TIMES_H
#define __PERF_FIXES_STAT_TIMES_H

#include "util/evlist.h"
#include "util/evsel.h"
#include "util/tool_pmu.h"

/* The kernel enables its own events at the exec, but knows nothing of these. */
static inline void evlist__enable_tools_for_exec(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel__is_tool(evsel) && evsel->supported && evsel->core.attr.enable_on_exec)
			evsel__enable(evsel);
	}
}

#endif /* __PERF_FIXES_STAT_TIMES_H */
