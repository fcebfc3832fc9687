// SPDX-License-Identifier: GPL-2.0
#include <byteswap.h>
#include <errno.h>
#include <stdlib.h>
#include "common/compat.h"
#include "common/tool-counts.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/memswap.h"
#include "util/pmu.h"
#include "util/session.h"
#include "util/tool_pmu.h"
#include "util/util.h"

void tool_counts__exit(struct tool_counts *tools)
{
	free(tools->counts);
}

/* The kernel's ids count up from 1. */
static u64 made_up_id(const struct evsel *evsel)
{
	return UINT64_MAX - 1 - evsel->core.idx;
}

static bool lacks_id(const struct evsel *evsel)
{
	return evsel->core.attr.type >= PERF_PMU_TYPE_DRM_START &&
	       (!evsel->core.ids || evsel->core.id[0] == made_up_id(evsel));
}

/* Returns 0 if memory is short. */
static u64 give_id(struct evlist *evlist, struct evsel *evsel)
{
	u64 id = made_up_id(evsel);

	if (evsel->core.ids)
		return id;
	perf_evsel__free_id(&evsel->core);
	if (perf_evsel__alloc_id(&evsel->core, 1, 1))
		return 0;
	perf_evlist__id_add(evlist__core(evlist), &evsel->core, 0, 0, id);
	return id;
}

/* The first such event after @previous, which may be NULL. */
static struct evsel *next_without_id(struct evlist *evlist, const struct evsel *previous)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (lacks_id(evsel) && (!previous || evsel->core.idx > previous->core.idx))
			return evsel;
	}
	return NULL;
}

bool tool_counts__lack_ids(const struct perf_session *session)
{
	return next_without_id(session->evlist, NULL);
}

u64 tool_counts__id_of_update(struct tool_counts *tools, struct perf_session *session, u64 type)
{
	if (!tools->updated || (tools->is_updated && type != PERF_EVENT_UPDATE__NAME)) {
		struct evsel *evsel = next_without_id(session->evlist, tools->updated);

		if (!evsel)
			return 0;
		tools->updated = evsel;
	}
	tools->is_updated = type == PERF_EVENT_UPDATE__CPUS || type == PERF_EVENT_UPDATE__NAME;
	return give_id(session->evlist, tools->updated);
}

int tool_counts__add(struct tool_counts *tools, const struct perf_record_stat *count, bool swap)
{
	struct perf_record_stat *kept;

	if (realloc_array_as_needed(tools->counts, tools->room, tools->nr, NULL))
		return -ENOMEM;
	kept = &tools->counts[tools->nr++];
	*kept = *count;
	kept->header.size = sizeof(*kept);
	if (swap) {
		kept->cpu = bswap_32(kept->cpu);
		kept->thread = bswap_32(kept->thread);
		mem_bswap_64(kept->values, sizeof(kept->values));
	}
	return 0;
}

static bool has_many_cpus(const struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;

	return attr->type == PERF_PMU_TYPE_TOOL &&
	       (attr->config == TOOL_PMU__EVENT_USER_TIME ||
		attr->config == TOOL_PMU__EVENT_SYSTEM_TIME);
}

/* The file lists all CPUs for an event that has one. The others would be "not counted". */
static void keep_only_cpu(struct evsel *evsel, int cpu)
{
	struct perf_cpu_map *only;
	char list[16];

	if (cpu < 0 || perf_cpu_map__nr(evsel->core.cpus) < 2)
		return;
	snprintf(list, sizeof(list), "%d", cpu);
	only = perf_cpu_map__has(evsel->core.cpus, (struct perf_cpu){ cpu }) ?
	       perf_cpu_map__new(list) : NULL;
	if (!only)
		return;
	perf_cpu_map__put(evsel->core.cpus);
	evsel->core.cpus = only;
}

/* An event's counts are sorted by CPU and thread. */
static bool continues(const struct evsel *evsel, const struct perf_record_stat *last,
		      const struct perf_record_stat *next)
{
	if (next->cpu == last->cpu)
		return next->thread > last->thread;
	return has_many_cpus(evsel) && (s32)last->cpu >= 0 && (s32)next->cpu > (s32)last->cpu;
}

/* Gives the counts from @at on to the tool events, or to the others. False if some gets none. */
static bool assign(struct tool_counts *tools, struct evlist *evlist, bool to_tools, size_t *at)
{
	struct perf_record_stat *counts = tools->counts;
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		bool is_tool = evsel->core.attr.type == PERF_PMU_TYPE_TOOL;
		u64 id;

		if (!lacks_id(evsel) || is_tool != to_tools)
			continue;
		id = give_id(evlist, evsel);
		if (*at == tools->nr || !id)
			return false;
		do {
			counts[(*at)++].id = id;
		} while (*at < tools->nr && continues(evsel, &counts[*at - 1], &counts[*at]));
	}
	return true;
}

int tool_counts__end_round(struct tool_counts *tools, struct perf_session *session)
{
	size_t nr = 0;
	int err = 0;

	if (!tools->nr)
		return 0;
	if (!assign(tools, session->evlist, /*to_tools=*/false, &nr) ||
	    !assign(tools, session->evlist, /*to_tools=*/true, &nr) || nr != tools->nr) {
		tools->nr_unassigned += tools->nr;
		nr = 0;
	}
	for (size_t i = 0; i < nr && !err; i++) {
		struct perf_record_stat *count = &tools->counts[i];
		struct evsel *evsel = evlist__id2evsel(session->evlist, count->id);

		if (!has_many_cpus(evsel))
			keep_only_cpu(evsel, (int)count->cpu);
		err = perf_session__deliver_synth_event(session, (void *)count, NULL);
	}
	tools->nr = 0;
	return err;
}
