// SPDX-License-Identifier: GPL-2.0
/* Decides which events are sampled, in which groups, and opens those. */
#include <errno.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <stdlib.h>
#include <string.h>
#include "stat/leader/cores.h"
#include "stat/leader/plan.h"
#include "stat/rows.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/pmu.h"

#define RING_TIME	((u64)2 * NSEC_PER_SEC)
#define MAX_RING	(2UL << 20)
#define MIN_TICKS	8

struct setup {
	struct evlist		*evlist;
	const struct tickers	*tickers;
	/* All that can be sampled. */
	struct plan_unit	*sampled;
	size_t			nr_sampled;
	/* The CPU at hand, and its part of those. */
	struct perf_cpu		cpu;
	const struct ticker	*pacer;
	struct plan_unit	*units;
	size_t			nr_units;
	struct evsel		**members;
	/* Events that are read the ordinary way need its counters too. */
	bool			pmu_is_shared;
	const struct perf_event_attr **pinned;
};

/* Puts the unit's events into @members, from @nr on. Returns where they end. */
static size_t add_members(struct setup *setup, const struct plan_unit *unit, size_t nr)
{
	struct evsel *evsel;

	evlist__for_each_entry(setup->evlist, evsel) {
		if (evsel__leader(evsel) == unit->leader && evsel->supported)
			setup->members[nr++] = evsel;
	}
	return nr;
}

static int choose_cpu(struct setup *setup, struct perf_cpu cpu)
{
	setup->cpu = cpu;
	setup->pacer = tickers__pacer(setup->tickers, cpu);
	return setup->pacer ? 0 : -ESRCH;
}

static int make_group(struct setup *setup, struct group *group, int number)
{
	const struct ticker *ticker = number == PLAN_PACER ? setup->pacer : &setup->tickers->rider;
	size_t nr = 0;

	for (struct plan_unit *unit = setup->units; unit < setup->units + setup->nr_units; unit++) {
		if (unit->group == number)
			nr = add_members(setup, unit, nr);
	}
	return group__init(group, ticker, setup->cpu, setup->members, nr);
}

/* Of perf stat's own events, which are closed when a group takes them over. */
static bool takes_counter(struct evsel *evsel, struct perf_cpu cpu)
{
	return evsel__is_open(evsel) && evsel__needs_counter(evsel) &&
	       perf_cpu_map__has(evsel__cpus(evsel), cpu);
}

static int fits(void *ctx, int number)
{
	struct setup *setup = ctx;
	struct evsel *evsel;
	struct group group;
	size_t nr = 0;
	int ret;

	/* The pacer must never have to take turns. */
	if (number == PLAN_PACER && setup->pmu_is_shared)
		return 0;
	if (number != PLAN_PACER && setup->pacer->needs_counter)
		setup->pinned[nr++] = &setup->pacer->attr;
	evlist__for_each_entry(setup->evlist, evsel) {
		if (evsel__leader(evsel)->core.attr.pinned && takes_counter(evsel, setup->cpu))
			setup->pinned[nr++] = &evsel->core.attr;
	}
	ret = make_group(setup, &group, number) ?: group__try(&group, setup->pinned, nr);
	group__exit(&group);
	return ret;
}

/*
 * A cgroup is checked for the leader alone. A breakpoint's twin would take one of the
 * few debug registers. The others are not counts of one CPU.
 */
static bool may_be_sampled(struct evsel *evsel)
{
	const struct perf_pmu *pmu = evsel__find_pmu(evsel);

	return !evsel__is_tool(evsel) && !evsel__is_retire_lat(evsel) && !evsel->cgrp &&
	       !evsel->snapshot && !evsel->per_pkg && !(pmu && pmu->is_uncore) &&
	       evsel->core.attr.type != PERF_TYPE_BREAKPOINT && evsel__nr_cpus(evsel);
}

/* The kernel knows best which events accept a leader. */
static int consider(struct setup *setup, struct evsel *leader)
{
	struct plan_unit *unit = setup->units;
	int ret;

	*unit = (struct plan_unit){ .leader = leader };
	setup->nr_units = 1;
	for (size_t i = add_members(setup, unit, 0); i--;) {
		if (!may_be_sampled(setup->members[i]))
			return 0;
		unit->needs_counters |= evsel__needs_counter(setup->members[i]);
	}
	unit->group = PLAN_PACER + unit->needs_counters;
	ret = choose_cpu(setup, perf_cpu_map__cpu(evsel__cpus(leader), 0));
	ret = ret ?: fits(setup, unit->group);
	if (ret > 0)
		setup->sampled[setup->nr_sampled++] = *unit;
	return min(ret, 0);
}

static size_t find_cell(struct evlist *evlist, const struct evsel *wanted, struct perf_cpu cpu)
{
	struct evsel *evsel;
	size_t cell = 0;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel == wanted)
			break;
		cell += evsel__nr_cells(evsel);
	}
	return cell + perf_cpu_map__idx(wanted->core.cpus, cpu);
}

static int open_core(struct setup *setup, struct core *core)
{
	struct evsel *evsel;
	int nr, err;

	setup->pmu_is_shared = false;
	evlist__for_each_entry(setup->evlist, evsel)
		setup->pmu_is_shared |= takes_counter(evsel, core->cpu);
	setup->nr_units = 0;
	for (size_t i = 0; i < setup->nr_sampled; i++) {
		if (perf_cpu_map__has(evsel__cpus(setup->sampled[i].leader), core->cpu))
			setup->units[setup->nr_units++] = setup->sampled[i];
	}
	if (!setup->nr_units)
		return 0;
	nr = choose_cpu(setup, core->cpu) ?:
	     leader_plan__pack(setup->units, setup->nr_units, fits, setup);
	if (nr <= 0)
		return nr;

	core->groups = calloc(nr, sizeof(*core->groups));
	if (!core->groups)
		return -ENOMEM;
	for (int i = 0; i < nr; i++) {
		struct group *group = &core->groups[core->nr_groups++];

		err = make_group(setup, group, i);
		if (err)
			return err;
		for (size_t j = 0; j < group->track.nr; j++)
			group->track.members[j].cell = find_cell(setup->evlist, setup->members[j],
								 core->cpu);
		group->track.pacer = i == PLAN_PACER ? NULL : &core->groups->track;
		group->pinned = i == PLAN_PACER && setup->pacer->needs_counter &&
				(nr > 1 || setup->pmu_is_shared);
		err = group__open(group);
		if (err)
			return err;
	}
	return 0;
}

static int open_all(struct setup *setup, struct cores *cores)
{
	struct evsel *evsel;
	struct perf_cpu cpu;
	int idx, err = 0;

	evlist__for_each_entry(setup->evlist, evsel) {
		if (!err && evsel__is_group_leader(evsel) && evsel->supported)
			err = consider(setup, evsel);
	}
	for (size_t i = 0; i < setup->nr_sampled; i++) {
		for (size_t j = add_members(setup, &setup->sampled[i], 0); j--;)
			perf_evsel__close_fd(&setup->members[j]->core);
	}
	perf_cpu_map__for_each_cpu(cpu, idx, setup->evlist->core.all_cpus) {
		struct core *core = &cores->all[cores->nr++];

		core->cpu = cpu;
		core->generation = core__generation(core);
		err = err ?: open_core(setup, core);
	}
	return err;
}

static const char *advice(int err)
{
	switch (err) {
	case -EMFILE:
		return "Each CPU needs up to two files for each event: raise 'ulimit -n'.";
	case -ENODEV:
		return "It has gone offline.";
	case -EBUSY:
		return "Others hold its counters.";
	case -E2BIG:
		return "Count fewer events.";
	case -EACCES:
	case -EPERM:
		return "It needs root or CAP_PERFMON.";
	default:
		return "The leader must be an event that 'perf record -a' can sample.";
	}
}

int cores__open(struct cores *cores, struct evlist *evlist, const struct tickers *tickers)
{
	size_t nr = evlist->core.nr_entries + 1;
	struct setup setup = {
		.evlist = evlist, .tickers = tickers, .pacer = tickers->pacers,
		.sampled	= calloc(nr, sizeof(*setup.sampled)),
		.units		= calloc(nr, sizeof(*setup.units)),
		.members	= calloc(nr, sizeof(void *)),
		.pinned		= calloc(nr, sizeof(void *)),
	};
	int err = -ENOMEM;

	*cores = (struct cores){
		.all = calloc(perf_cpu_map__nr(evlist->core.all_cpus), sizeof(*cores->all)),
	};
	if (setup.sampled && setup.units && setup.members && setup.pinned && cores->all)
		err = open_all(&setup, cores);
	if (err && setup.pacer)
		fprintf(stderr, "perf: cannot open a group led by %s on CPU %d: %s. %s\n",
			setup.pacer->name, setup.cpu.cpu, strerror(-err), advice(err));
	free(setup.sampled);
	free(setup.units);
	free(setup.members);
	free(setup.pinned);
	return err;
}

static int map_all(struct cores *cores)
{
	int err = 0;

	cores__for_each(cores, core) {
		core__for_each(core, group)
			group__unmap(group);
	}
	cores__for_each(cores, core) {
		core__for_each(core, group)
			err = err ?: group__map(group, cores->ring_size);
	}
	return err;
}

/* Under a low mlock limit the rings shrink, and are read more often. */
int cores__map(struct cores *cores, const struct tickers *tickers)
{
	u64 record = 0, step = RING_TIME, wanted;
	int err;

	cores__for_each(cores, core) {
		core__for_each(core, group) {
			record = max_t(u64, record, tick__size(group->track.nr));
			step = min(step, group->track.step);
		}
	}
	record += sizeof(struct perf_event_header);
	wanted = record * max_t(u64, RING_TIME / step, 32);
	for (cores->ring_size = page_size; cores->ring_size < min_t(u64, wanted, MAX_RING);)
		cores->ring_size *= 2;

	while ((err = map_all(cores)) && cores->ring_size > page_size &&
	       cores->ring_size / 2 >= MIN_TICKS * record)
		cores->ring_size /= 2;
	if (err)
		fprintf(stderr,
			"perf: cannot lock %zu KB for each leader's ring: %s. Raise 'ulimit -l' or kernel.perf_event_mlock_kb.\n",
			(cores->ring_size + page_size) >> 10, strerror(-err));
	cores->ring_time = cores->ring_size / record * step;
	cores->throttle_time = tickers->max_ticks * step;
	return err;
}

void cores__exit(struct cores *cores)
{
	cores__for_each(cores, core) {
		core__for_each(core, group)
			group__exit(group);
		free(core->groups);
	}
	free(cores->all);
}
