// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "common/clock.h"
#include "common/hotplug.h"
#include "stat/leader/cpus.h"
#include "util/debug.h"

/* A periodic leader that is silent for this long was throttled, and that record was lost. */
#define MAX_SILENCE	((u64)100 * NSEC_PER_MSEC)
/* A ring is to hold the ticks of this long, within these limits. */
#define RING_TIME	((u64)2 * NSEC_PER_SEC)
#define MAX_RING	(2UL << 20)
#define MIN_TICKS	8

static ino_t generation(const struct leader_cpu *cpu)
{
	static int cpus_fd = -1;

	if (cpus_fd < 0)
		cpus_fd = hotplug__open_cpus();
	return hotplug__generation(cpus_fd, cpu->id.cpu);
}

int leader_cpus__init(struct leader_cpus *cpus, const struct perf_cpu_map *map)
{
	*cpus = (struct leader_cpus){ .all = calloc(perf_cpu_map__nr(map), sizeof(*cpus->all)) };
	if (!cpus->all)
		return -ENOMEM;
	for (; cpus->nr < (int)perf_cpu_map__nr(map); cpus->nr++) {
		cpus->all[cpus->nr].id = perf_cpu_map__cpu(map, cpus->nr);
		cpus->all[cpus->nr].generation = generation(&cpus->all[cpus->nr]);
	}
	return 0;
}

static bool is_open(const struct leader_cpu *cpu)
{
	return cpu->nr_groups && cpu->groups->fd >= 0;
}

bool leader_cpus__follow_evsels(const struct leader_cpus *cpus)
{
	for_all_leader_groups(cpus, group) {
		if (group->fd >= 0 && !leader_group__follows_evsels(group))
			return false;
	}
	return true;
}

void leader_cpu__start(struct leader_cpu *cpu)
{
	bool wanted = false;

	for_each_leader_group(cpu, group)
		wanted |= !leader_group__follows_evsels(group);
	if (!wanted || !is_open(cpu))
		return;
	for_each_leader_group(cpu, group)
		leader_group__start(group);
}

static void take_final(struct leader_cpu *cpu)
{
	for_each_leader_group(cpu, group) {
		if (is_open(cpu) && group->aligner.due_from != NEVER)
			aligner__take_final(&group->aligner, group->reading);
	}
}

void leader_cpus__take_final(struct leader_cpus *cpus, u64 time)
{
	for_each_leader_cpu(cpus, cpu) {
		if (cpu->nr_groups && !aligner__is_on_time(&cpu->groups->aligner, time))
			take_final(cpu);
	}
}

static void go_offline(struct leader_cpu *cpu)
{
	pr_warning("perf stat: CPU %d has gone offline\n", cpu->id.cpu);
	cpu->nr_outages++;
	for_each_leader_group(cpu, group)
		leader_group__stop(group);
	take_final(cpu);
	for_each_leader_group(cpu, group) {
		leader_group__close(group);
		group->aligner.idle_mark = TICK__OFFLINE;
	}
}

/* Events do not survive their CPU, so they are opened anew. The next poll retries a failure. */
static void come_back(struct leader_cpus *cpus, struct leader_cpu *cpu)
{
	int err = 0;

	for_each_leader_group(cpu, group)
		err = err ?: leader_group__open(group) ?: leader_group__map(group, cpus->ring_size);
	if (err) {
		for_each_leader_group(cpu, group)
			leader_group__close(group);
		return;
	}
	if (cpus->loop)
		leader_group__watch(cpu->groups, cpus->loop);
	pr_warning("perf stat: CPU %d is counted again\n", cpu->id.cpu);
	leader_cpu__start(cpu);
}

/* Asks sysfs at most once for each poll. The CPU's rings must be empty. */
static void check_online(struct leader_cpu *cpu)
{
	ino_t current;

	if (cpu->is_checked)
		return;
	cpu->is_checked = true;
	current = generation(cpu);
	if (cpu->generation && current != cpu->generation)
		go_offline(cpu);
	cpu->generation = current;
}

void leader_cpus__poll(struct leader_cpus *cpus, u64 now)
{
	for_each_leader_cpu(cpus, cpu) {
		bool has_records = false;

		cpu->is_checked = false;
		for_each_leader_group(cpu, group)
			has_records |= aligner__poll(&group->aligner);
		if (has_records) {
			cpu->last_active = now;
			continue;
		}
		check_online(cpu);
		if (cpu->nr_groups && !is_open(cpu) && cpu->generation)
			come_back(cpus, cpu);
	}
}

void leader_cpus__advance(struct leader_cpus *cpus, u64 time)
{
	for_each_leader_cpu(cpus, cpu) {
		const struct leader_group *primary = cpu->groups;

		for_each_leader_group(cpu, group)
			aligner__advance(&group->aligner, time);
		if (primary && !primary->aligner.has_tick &&
		    ring_cursor__is_empty(&primary->aligner.ring))
			check_online(cpu);
	}
}

bool leader_cpus__need_restart(struct leader_cpus *cpus, u64 now, u64 tolerance)
{
	bool found = false;

	for_each_leader_cpu(cpus, cpu) {
		struct leader_group *primary = cpu->groups;

		if (!primary || !primary->running)
			continue;
		if (primary->event->is_periodic && primary->aligner.skew != NEVER)
			primary->is_skewed = primary->aligner.skew > tolerance;
		primary->aligner.skew = NEVER;
		cpu->last_active = max(cpu->last_active, primary->aligner.last->time);
		if (primary->event->is_periodic &&
		    now > cpu->last_active + max(2 * primary->aligner.step, MAX_SILENCE)) {
			primary->aligner.throttled = true;
			cpu->last_active = now;
		}
		for_each_leader_group(cpu, group)
			found |= group->is_skewed || group->aligner.throttled;
	}
	return found;
}

void leader_cpus__watch(struct leader_cpus *cpus, struct loop *loop)
{
	cpus->loop = loop;
	for_each_leader_cpu(cpus, cpu) {
		if (is_open(cpu))
			leader_group__watch(cpu->groups, loop);
	}
}

bool leader_cpus__poll_throttled(struct leader_cpus *cpus)
{
	bool found = false;

	for_each_leader_cpu(cpus, cpu) {
		struct leader_group *primary = cpu->groups;

		if (primary && primary->running && primary->event->throttles_soon &&
		    aligner__poll_throttled(&primary->aligner)) {
			primary->aligner.throttled = true;
			found = true;
		}
	}
	return found;
}

void leader_cpus__restart(struct leader_cpus *cpus, u64 deadline)
{
	for_all_leader_groups(cpus, group) {
		if (group->aligner.throttled ||
		    (group->is_skewed && clock__ns(CLOCK_MONOTONIC) <= deadline))
			leader_group__restart(group);
	}
}

static int map_all(struct leader_cpus *cpus)
{
	int err = 0;

	for_all_leader_groups(cpus, group)
		leader_group__unmap(group);
	for_all_leader_groups(cpus, group)
		err = err ?: leader_group__map(group, cpus->ring_size);
	return err;
}

/* Under a low mlock limit the rings shrink, and so are read more often. */
int leader_cpus__map(struct leader_cpus *cpus, const struct leader_events *events)
{
	u64 record = 0, step = RING_TIME, wanted;
	int err;

	for_all_leader_groups(cpus, group) {
		record = max_t(u64, record, tick__size(group->aligner.nr));
		step = min(step, group->aligner.step);
	}
	record += sizeof(struct perf_event_header);
	wanted = record * max_t(u64, RING_TIME / step, 32);
	for (cpus->ring_size = page_size; cpus->ring_size < min_t(u64, wanted, MAX_RING);)
		cpus->ring_size *= 2;

	while ((err = map_all(cpus)) && cpus->ring_size > page_size &&
	       cpus->ring_size / 2 >= MIN_TICKS * record)
		cpus->ring_size /= 2;
	if (err)
		fprintf(stderr,
			"perf: cannot lock %zu KB for each leader's ring: %s. Raise 'ulimit -l' or kernel.perf_event_mlock_kb.\n",
			(cpus->ring_size + page_size) >> 10, strerror(-err));
	cpus->ring_time = cpus->ring_size / record * step;
	cpus->throttle_time = events->max_ticks * step;
	return err;
}

void leader_cpus__exit(struct leader_cpus *cpus)
{
	for_each_leader_cpu(cpus, cpu) {
		for_each_leader_group(cpu, group)
			leader_group__exit(group);
		free(cpu->groups);
	}
	free(cpus->all);
}
