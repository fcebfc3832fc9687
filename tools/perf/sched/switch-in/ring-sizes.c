// SPDX-License-Identifier: GPL-2.0
/*
 * Chooses the sizes of perf record's rings and of the source events' rings: large enough for
 * bursts of switches, if that much can be locked in memory.
 */
#include <internal/lib.h>
#include <linux/string.h>
#include <perf/threadmap.h>
#include "common/compat.h"
#include "sched/switch-in/internal.h"
#include "sched/switch-in/memlock.h"
#include "util/callchain.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel_config.h"
#include "util/record.h"

/* perf's usual ring holds 60 samples with a stack dump, and a thread may switch in 5 us. */
#define STACK_RING	(16UL << 20)
/* The most for all CPUs together. */
#define ALL_RINGS	(256UL << 20)
/* For only the target's switches; and for the whole machine's switches or wake-ups. */
#define FILTERED_RING	(1UL << 20)
#define UNFILTERED_RING	(4UL << 20)
#define LEAST_RING	(32UL << 10)

static bool dumps_stacks(struct evsel *evsel)
{
	struct evsel_config_term *term;

	list_for_each_entry(term, &evsel->config_terms, list) {
		if (term->type == EVSEL__CONFIG_TERM_CALLGRAPH)
			return strstarts(term->val.str, "dwarf");
	}
	return callchain_param.enabled && callchain_param.record_mode == CALLCHAIN_DWARF;
}

static size_t ring_size(unsigned int mmap_pages)
{
	return evlist__mmap_size(mmap_pages) - page_size;
}

/* 0 to leave it to perf record, or to the snapshot queue. */
static size_t wanted_size(struct record_opts *opts, struct evsel *switches, bool in_memory)
{
	if (dumps_stacks(switches))
		return in_memory ? STACK_RING / 4 : STACK_RING;
	return target__has_cpu(&opts->target) && !in_memory ? UNFILTERED_RING : 0;
}

void switch_in__size_rings(struct record_opts *opts, struct evsel *switches, bool in_memory)
{
	struct ring_set rings = {
		.nr	= (int)sysconf(_SC_NPROCESSORS_ONLN),
		.size	= wanted_size(opts, switches, in_memory),
		.least	= ring_size(UINT_MAX),
	};

	if (opts->mmap_pages != UINT_MAX || rings.size <= rings.least)
		return;
	while (rings.size > rings.least && rings.size * rings.nr > ALL_RINGS)
		rings.size /= 2;
	/* Any other target has source events, and switch_in__fit_rings() fits all its rings. */
	if (target__has_cpu(&opts->target))
		ring_sets__shrink(&rings, 1, memlock__is_exceeded);
	opts->mmap_pages = rings.size / page_size;
}

/* With --per-thread, each thread has a ring. */
static int nr_own_rings(const struct perf_evlist *evlist)
{
	return perf_cpu_map__has_any_cpu_or_is_empty(evlist->all_cpus) ?
	       perf_thread_map__nr(evlist->threads) : (int)perf_cpu_map__nr(evlist->all_cpus);
}

void switch_in__fit_rings(struct switch_in *switch_in, bool use_bpf)
{
	struct source_events *source = &switch_in->source;
	size_t own = ring_size(switch_in->opts->mmap_pages);
	size_t wanted = use_bpf && !source->wakeup_config ? FILTERED_RING : UNFILTERED_RING;
	enum { SOURCE, OWN, TRIGGERS };
	struct ring_set sets[] = {
		[SOURCE] = { source->nr_cpus, wanted, LEAST_RING },
		[OWN] = {
			nr_own_rings(evlist__core(switch_in->switches->evlist)), own,
			switch_in->has_mmap_pages ? own : LEAST_RING,
		},
		/* The snapshot queue maps the small rings of --snapshot-on-event later. */
		[TRIGGERS] = { switch_in->in_memory ? source->nr_cpus : 0, LEAST_RING, LEAST_RING },
	};

	ring_sets__shrink(sets, ARRAY_SIZE(sets), memlock__is_exceeded);
	source->ring_size = sets[SOURCE].size;
	switch_in->opts->mmap_pages = sets[OWN].size / page_size;
	pr_debug("--switch-in: rings of %zu KB, and of %zu KB for the switch-ins\n",
		 sets[OWN].size >> 10, sets[SOURCE].size >> 10);
}
