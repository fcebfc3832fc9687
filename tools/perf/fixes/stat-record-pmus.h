/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps perf stat report from taking the PMUs of the machine that it runs on for the file's. */
#ifndef __PERF_FIXES_STAT_RECORD_PMUS_H
#define __PERF_FIXES_STAT_RECORD_PMUS_H

#include <perf/cpumap.h>
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/pmus.h"
#include "util/tool_pmu.h"

/* Older perfs store a tool event as a dummy software event, which only its name gives away. */
static inline void stat_report__find_tool_pmu(struct evsel *evsel)
{
	struct perf_event_attr *attr = &evsel->core.attr;

	if (evsel__is_dummy_event(evsel) && tool_pmu__str_to_event(evsel__name(evsel)))
		attr->config = tool_pmu__str_to_event(evsel__name(evsel));
	else if (attr->type != PERF_PMU_TYPE_TOOL)
		return;
	evsel->pmu = perf_pmus__find_by_type(PERF_PMU_TYPE_TOOL);
}

/* Call it before the events get their maps. @cpus are those of the file. */
static inline void stat_report__set_pmus(struct evlist *evlist, struct perf_cpu_map *cpus)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		stat_report__find_tool_pmu(evsel);
		if (!evsel->core.pmu_cpus)
			evsel->core.pmu_cpus = perf_cpu_map__get(cpus);
		/* The file has the names as they were printed, and no PMU's name to add to them. */
		evsel->uniquified_name = true;
	}
}

#endif /* __PERF_FIXES_STAT_RECORD_PMUS_H */
