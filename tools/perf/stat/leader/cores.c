// SPDX-License-Identifier: GPL-2.0
/* Keeps the groups ticking: through toggles, throttling and CPU hotplug. */
#include <linux/kernel.h>
#include <stdio.h>
#include <string.h>
#include "common/clock.h"
#include "common/hotplug.h"
#include "stat/leader/cores.h"
#include "util/debug.h"
#include "util/evsel.h"

/* A steady leader that is silent for this long was throttled, and the record was lost. */
#define MAX_SILENCE ((u64)100 * NSEC_PER_MSEC)

ino_t core__generation(const struct core *core)
{
	static int cpus_fd = -1;

	if (cpus_fd < 0)
		cpus_fd = hotplug__open_cpus();
	return hotplug__generation(cpus_fd, core->cpu.cpu);
}

static bool is_open(const struct core *core)
{
	return core->nr_groups && core->groups->fd >= 0;
}

static bool is_running(const struct core *core)
{
	return core->nr_groups && core->groups->running;
}

bool cores__follow_evsels(const struct cores *cores)
{
	cores__for_each(cores, core) {
		core__for_each(core, group) {
			if (is_open(core) && !group__follows_evsels(group))
				return false;
		}
	}
	return true;
}

static void start(struct core *core)
{
	bool wanted = false;

	core__for_each(core, group)
		wanted |= !group__follows_evsels(group);
	if (!wanted || !is_open(core))
		return;
	core__for_each(core, group)
		group__start(group);
}

void cores__start(struct cores *cores)
{
	cores__for_each(cores, core)
		start(core);
}

static void stop(struct core *core)
{
	core__for_each(core, group) {
		if (group->running)
			group__stop(group);
	}
}

void cores__stop(struct cores *cores)
{
	cores__for_each(cores, core)
		stop(core);
}

static void settle(struct core *core)
{
	core__for_each(core, group) {
		if (is_open(core) && group->track.due != NEVER)
			track__settle(&group->track, group->reading);
	}
}

void cores__settle(struct cores *cores, u64 time)
{
	cores__for_each(cores, core) {
		if (core->nr_groups && !track__is_on_time(&core->groups->track, time))
			settle(core);
	}
}

static void go_offline(struct core *core)
{
	pr_warning("perf stat: CPU %d has gone offline\n", core->cpu.cpu);
	core->nr_outages++;
	stop(core);
	settle(core);
	core__for_each(core, group) {
		group__close(group);
		group->track.undue = TICK__OFFLINE;
	}
}

/* Events do not survive their CPU. If this fails, it is tried again at the next look. */
static void come_back(struct cores *cores, struct core *core)
{
	int err = 0;

	core__for_each(core, group)
		err = err ?: group__open(group) ?: group__map(group, cores->ring_size);
	if (err) {
		core__for_each(core, group)
			group__close(group);
		return;
	}
	pr_warning("perf stat: CPU %d is counted again\n", core->cpu.cpu);
	start(core);
}

/* Once for each look. Its rings must be empty. */
static void check_online(struct core *core)
{
	ino_t current;

	if (core->is_checked)
		return;
	core->is_checked = true;
	current = core__generation(core);
	if (core->generation && current != core->generation)
		go_offline(core);
	core->generation = current;
}

void cores__look(struct cores *cores, u64 now)
{
	cores__for_each(cores, core) {
		bool heard = false;

		core->is_checked = false;
		core__for_each(core, group)
			heard |= track__look(&group->track);
		if (heard) {
			core->heard = now;
			continue;
		}
		check_online(core);
		if (core->nr_groups && !is_open(core) && core->generation)
			come_back(cores, core);
	}
}

void cores__advance(struct cores *cores, u64 time)
{
	cores__for_each(cores, core) {
		const struct group *pacer = core->groups;

		core__for_each(core, group)
			track__advance(&group->track, time);
		if (pacer && !pacer->track.fresh && ring_cursor__is_empty(&pacer->track.ring))
			check_online(core);
	}
}

bool cores__find_strays(struct cores *cores, u64 now, u64 tolerance)
{
	bool found = false;

	cores__for_each(cores, core) {
		struct group *pacer = core->groups;

		if (!is_running(core))
			continue;
		if (pacer->ticker->is_steady && pacer->track.off_grid != NEVER)
			pacer->astray = pacer->track.off_grid > tolerance;
		pacer->track.off_grid = NEVER;
		core->heard = max(core->heard, pacer->track.last->time);
		if (pacer->ticker->is_steady &&
		    now > core->heard + max(2 * pacer->track.step, MAX_SILENCE)) {
			pacer->track.throttled = true;
			core->heard = now;
		}
		core__for_each(core, group)
			found |= group->astray || group->track.throttled;
	}
	return found;
}

void cores__restart(struct cores *cores, u64 deadline)
{
	cores__for_each(cores, core) {
		core__for_each(core, group) {
			if (group->track.throttled ||
			    (group->astray && clock__ns(CLOCK_MONOTONIC) <= deadline))
				group__restart(group);
		}
	}
}
