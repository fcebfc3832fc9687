/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the tool events in a file of perf stat record. See patches/6.12/compat-stat.cocci. */
#ifndef __PERF_COMPAT_STAT_REPORT_H
#define __PERF_COMPAT_STAT_REPORT_H

#include "common/compat.h"
#include "util/evlist.h"
#include "util/evsel.h"

/* Mainline numbers the three that 6.12 has as 6.12 does. */
static inline void stat_report__find_tool_events(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		const struct perf_event_attr *attr = &evsel->core.attr;

		if (attr->type == PERF_PMU_TYPE_TOOL && attr->config < PERF_TOOL_MAX)
			evsel->tool_event = (enum perf_tool_event)attr->config;
		else
			evsel->tool_event = perf_tool_event__from_str(evsel__name(evsel));
	}
}

#endif /* __PERF_COMPAT_STAT_REPORT_H */
