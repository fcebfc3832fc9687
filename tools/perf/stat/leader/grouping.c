// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <internal/xyarray.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include "common/compat.h"
#include "stat/leader/grouping.h"
#include "stat/leader/packing.h"
#include "stat/leader/trial.h"
#include "stat/rows.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/pmu.h"

struct grouping {
	struct evlist			*evlist;
	const struct leader_events	*events;
	/* All the events that can be sampled. */
	struct pack_unit		*sampled;
	size_t				nr_sampled;
	/* The CPU that is being set up, and those of the sampled events that count on it. */
	struct perf_cpu			cpu;
	const struct leader_event	*primary;
	struct pack_unit		*units;
	size_t				nr_units;
	struct evsel			**members;
	/* Events that are not in our groups need this CPU's hardware counters too. */
	bool				pmu_is_shared;
	struct trial_rival		*rivals;
	int				*held;
	size_t				nr_held;
};

/* Puts the unit's events into @members, from the index @nr on. Returns the new length. */
static size_t add_members(struct grouping *grouping, const struct pack_unit *unit, size_t nr)
{
	struct evsel *evsel;

	for_each_group_evsel(evsel, unit->leader) {
		if (evsel->supported)
			grouping->members[nr++] = evsel;
	}
	return nr;
}

static int choose_cpu(struct grouping *grouping, struct perf_cpu cpu)
{
	grouping->cpu = cpu;
	grouping->primary = leader_events__primary(grouping->events, cpu);
	return grouping->primary ? 0 : -ESRCH;
}

static int make_group(struct grouping *grouping, struct leader_group *group, int number)
{
	const struct leader_event *secondary = &grouping->events->secondary;
	size_t nr = 0;

	for (size_t i = 0; i < grouping->nr_units; i++) {
		if (grouping->units[i].group == number)
			nr = add_members(grouping, &grouping->units[i], nr);
	}
	return leader_group__init(group, number == PRIMARY_GROUP ? grouping->primary : secondary,
				  grouping->cpu, grouping->members, nr);
}

/* Whether perf stat's own event, which no group has taken over, needs a counter of @cpu. */
static bool takes_counter(struct evsel *evsel, struct perf_cpu cpu)
{
	return evsel__is_open(evsel) && evsel__needs_counter(evsel) &&
	       perf_cpu_map__has(evsel__cpus(evsel), cpu);
}

/* Tries the group beside the events of our own that will be on the PMU whenever it is. */
static int try_group(struct grouping *grouping, int number, bool pinned)
{
	struct leader_group group;
	struct evsel *evsel;
	size_t nr = 0;
	int ret;

	if (number != PRIMARY_GROUP && grouping->primary->needs_counter)
		grouping->rivals[nr++] = (struct trial_rival){ .attr = &grouping->primary->attr };
	evlist__for_each_entry(grouping->evlist, evsel) {
		struct evsel *leader = evsel__leader(evsel);

		if ((leader->core.attr.pinned || number == PRIMARY_GROUP) &&
		    grouping->pmu_is_shared && takes_counter(evsel, grouping->cpu))
			grouping->rivals[nr++] = (struct trial_rival){
				.attr = &evsel->core.attr, .leader = leader,
			};
	}
	ret = make_group(grouping, &group, number);
	group.pinned = pinned;
	ret = ret ?: leader_trial__run(&group, grouping->rivals, nr);
	leader_group__exit(&group);
	return ret;
}

/*
 * A primary group does not tick while it is off the PMU, so it must never have to take turns. A
 * pinned trial pushes other programs' events aside, so a second one tries it beside them.
 */
static int fits(void *ctx, int number)
{
	int ret = try_group(ctx, number, true);

	return ret > 0 && number == PRIMARY_GROUP ? try_group(ctx, number, false) : ret;
}

/*
 * The kernel checks a group's cgroup only for its leader. A breakpoint's backup would take
 * one of the few debug registers. A group is pinned or exclusive as a whole. The other events
 * that are excluded do not count one CPU.
 */
static bool may_be_sampled(struct evsel *evsel)
{
	const struct perf_pmu *pmu = evsel__find_pmu(evsel);

	return evsel__has_counter(evsel) && !evsel__is_retire_lat(evsel) && !evsel->cgrp &&
	       !evsel->core.attr.pinned && !evsel->core.attr.exclusive &&
	       !evsel->snapshot && !evsel->per_pkg && !(pmu && pmu->is_uncore) &&
	       evsel->core.attr.type != PERF_TYPE_BREAKPOINT && evsel__nr_cpus(evsel);
}

/* Adds the event, with its group, to the sampled ones if the kernel runs it under a leader. */
static int consider(struct grouping *grouping, struct evsel *leader)
{
	struct pack_unit *unit = grouping->units;
	int ret;

	*unit = (struct pack_unit){ .leader = leader };
	grouping->nr_units = 1;
	for (size_t i = add_members(grouping, unit, 0); i--;) {
		if (!may_be_sampled(grouping->members[i]))
			return 0;
		unit->needs_counters |= evsel__needs_counter(grouping->members[i]);
	}
	unit->group = PRIMARY_GROUP + unit->needs_counters;
	ret = choose_cpu(grouping, perf_cpu_map__cpu(evsel__cpus(leader), 0));
	grouping->pmu_is_shared = unit->needs_counters;
	ret = ret ?: try_group(grouping, unit->group, true);
	if (ret > 0)
		grouping->sampled[grouping->nr_sampled++] = *unit;
	return min(ret, 0);
}

static int open_cpu(struct grouping *grouping, struct leader_cpu *cpu)
{
	struct evsel *evsel;
	int nr, err;

	grouping->pmu_is_shared = false;
	evlist__for_each_entry(grouping->evlist, evsel)
		grouping->pmu_is_shared |= takes_counter(evsel, cpu->id);
	grouping->nr_units = 0;
	for (size_t i = 0; i < grouping->nr_sampled; i++) {
		if (perf_cpu_map__has(evsel__cpus(grouping->sampled[i].leader), cpu->id))
			grouping->units[grouping->nr_units++] = grouping->sampled[i];
	}
	if (!grouping->nr_units)
		return 0;
	nr = choose_cpu(grouping, cpu->id) ?:
	     pack_units(grouping->units, grouping->nr_units, fits, grouping);
	if (nr <= 0)
		return nr;
	for (size_t i = 0, j = 0; j < grouping->nr_units; i++) {
		if (grouping->sampled[i].leader == grouping->units[j].leader)
			grouping->sampled[i].hint = grouping->units[j++].group;
	}

	cpu->groups = calloc(nr, sizeof(*cpu->groups));
	if (!cpu->groups)
		return -ENOMEM;
	for (int i = 0; i < nr; i++) {
		struct leader_group *group = &cpu->groups[cpu->nr_groups++];

		err = make_group(grouping, group, i);
		if (err)
			return err;
		for (size_t j = 0; j < group->aligner.nr; j++) {
			evsel = group->members[j].evsel;
			group->aligner.members[j].cell = evsel__first_cell(evsel) +
				perf_cpu_map__idx(evsel__cpus(evsel), cpu->id);
		}
		group->aligner.primary = i == PRIMARY_GROUP ? NULL : &cpu->groups->aligner;
		group->pinned = i == PRIMARY_GROUP && grouping->primary->needs_counter &&
				(nr > 1 || grouping->pmu_is_shared);
		err = leader_group__open(group);
		if (err)
			return err;
	}
	return 0;
}

/*
 * To close a tracepoint's last event takes the kernel some milliseconds. So a copy of one of perf's
 * descriptors is held until our own is open.
 */
static void take_over(struct grouping *grouping, struct evsel *evsel)
{
	int fd = evsel->core.attr.type != PERF_TYPE_TRACEPOINT || !evsel__is_open(evsel) ? -1 :
		 fcntl(*(int *)xyarray__entry(evsel->core.fd, 0, 0), F_DUPFD_CLOEXEC, 0);

	if (fd >= 0)
		grouping->held[grouping->nr_held++] = fd;
	perf_evsel__close_fd(&evsel->core);
}

static int open_all(struct grouping *grouping, struct leader_cpus *cpus)
{
	struct evsel *evsel;
	int err = 0;

	evlist__for_each_entry(grouping->evlist, evsel) {
		if (!err && evsel__is_group_leader(evsel) && evsel->supported)
			err = consider(grouping, evsel);
	}
	for (size_t i = 0; i < grouping->nr_sampled; i++) {
		for (size_t j = add_members(grouping, &grouping->sampled[i], 0); j--;)
			take_over(grouping, grouping->members[j]);
	}
	for_each_leader_cpu(cpus, cpu) {
		err = err ?: open_cpu(grouping, cpu);
		while (grouping->nr_held)
			close(grouping->held[--grouping->nr_held]);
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

int leader__open_groups(struct leader_cpus *cpus, struct evlist *evlist,
			const struct leader_events *events)
{
	size_t nr = evlist__nr_entries(evlist) + 1;
	struct grouping grouping = {
		.evlist = evlist, .events = events, .primary = events->primaries,
		.sampled	= calloc(nr, sizeof(*grouping.sampled)),
		.units		= calloc(nr, sizeof(*grouping.units)),
		.members	= calloc(nr, sizeof(void *)),
		.rivals		= calloc(nr, sizeof(*grouping.rivals)),
		.held		= calloc(nr, sizeof(*grouping.held)),
	};
	int err = -ENOMEM;

	if (grouping.sampled && grouping.units && grouping.members && grouping.rivals &&
	    grouping.held)
		err = open_all(&grouping, cpus);
	if (err && grouping.primary)
		fprintf(stderr, "perf: cannot open a group led by %s on CPU %d: %s. %s\n",
			grouping.primary->name, grouping.cpu.cpu, strerror(-err), advice(err));
	free(grouping.sampled);
	free(grouping.units);
	free(grouping.members);
	free(grouping.rivals);
	free(grouping.held);
	return err;
}
