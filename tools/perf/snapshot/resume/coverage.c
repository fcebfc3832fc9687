// SPDX-License-Identifier: GPL-2.0
#include <linux/bitmap.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <perf/cpumap.h>
#include <stdlib.h>
#include <string.h>
#include "common/clock.h"
#include "common/compat.h"
#include "common/log.h"
#include "common/text.h"
#include "sched/source.h"
#include "snapshot/history/tasks.h"
#include "snapshot/resume/coverage.h"
#include "util/cgroup.h"
#include "util/evlist.h"

#define RETRY_INTERVAL NSEC_PER_SEC

enum cpu_state {
	/* Also for a CPU that the recording has no use for, or that has always been offline. */
	CPU__RECORDED,
	CPU__OFFLINE,
	/* Its events are to be opened at the next try. */
	CPU__PENDING,
	/* It was plugged in later. A file's header has the number of CPUs, so it cannot join. */
	CPU__ADDED,
	CPU__LACKS_THREADS,
	CPU__LACKS_SWITCH_INS,
	CPU__NR_STATES,
};

static const char *const reasons[CPU__NR_STATES] = {
	[CPU__OFFLINE]		= "offline",
	[CPU__ADDED]		= "added since the start; restart the recorder",
	[CPU__LACKS_THREADS]	= "threads made since the start; restart the recorder",
	[CPU__LACKS_SWITCH_INS]	= "its switch-ins; restart the recorder",
};

static void add_item(char *text, size_t size, const char *kind, const char *name,
		     const char *reason)
{
	size_t len = strlen(text);

	scnprintf(text + len, size - len, "%s%s %s (%s)", len ? ", " : "", kind, name, reason);
}

static void describe_cpus(const struct coverage *coverage, enum cpu_state state, char *text,
			  size_t size)
{
	unsigned long *cpus = bitmap_zalloc(coverage->cpus.nr);
	char list[128];

	for (int cpu = 0; cpus && cpu < coverage->cpus.nr; cpu++) {
		if (coverage->states[cpu] == state)
			__set_bit(cpu, cpus);
	}
	if (cpus && bitmap_scnprintf(cpus, coverage->cpus.nr, list, sizeof(list)))
		add_item(text, size, "CPU", list, reasons[state] ?: strerror(-coverage->error));
	free(cpus);
}

static void describe(const struct coverage *coverage, char *text, size_t size)
{
	const struct followed_cgroup *followed;

	*text = '\0';
	for (enum cpu_state state = CPU__OFFLINE; state < CPU__NR_STATES; state++)
		describe_cpus(coverage, state, text, size);
	cgroup_watch__for_each(&coverage->cgroups, followed) {
		if (followed->err)
			add_item(text, size, "cgroup", followed->cgroup->name,
				 followed->err == -ENOENT ? "removed" : strerror(-followed->err));
	}
	text__tame(text);
}

/* Adds to the time in gaps. One that is over when it is noticed began after the last check. */
static void count_time(struct coverage *coverage, bool gap_was_unseen)
{
	u64 now = clock__ns(CLOCK_MONOTONIC);

	if (*coverage->unrecorded || gap_was_unseen) {
		coverage->gap_time += now - coverage->last_check;
		coverage->last_gap_at = now;
	}
	coverage->last_check = now;
}

/* Counts the new gaps, and logs what has changed. */
static void report(struct coverage *coverage, unsigned int nr_new_gaps, const char *cause)
{
	char text[sizeof(coverage->unrecorded)];

	describe(coverage, text, sizeof(text));
	coverage->nr_gaps += nr_new_gaps;
	count_time(coverage, nr_new_gaps && !*text);
	if (!nr_new_gaps && !strcmp(text, coverage->unrecorded))
		return;
	if (*text || nr_new_gaps)
		scnprintf(coverage->last_gap, sizeof(coverage->last_gap), "%s%s",
			  *text ? text : "some time before ", *text ? "" : cause);
	strlcpy(coverage->unrecorded, text, sizeof(coverage->unrecorded));
	if (*text)
		log__error("not recording %s", text);
	else
		log__error("recording has resumed after %s", cause);
}

static bool is_added(const struct coverage *coverage, int cpu)
{
	return cpu >= coverage->recorded->nr_cpus;
}

static bool depends_on(const struct coverage *coverage, int cpu)
{
	const struct perf_evlist *evlist = evlist__core(coverage->recorded->evlist);
	struct reopener *reopener;

	if (is_added(coverage, cpu))
		return !evlist->has_user_cpus && !perf_cpu_map__has_any_cpu(evlist->all_cpus);
	list_for_each_entry(reopener, &coverage->reopeners, node) {
		if (reopener__depends_on(reopener, cpu))
			return true;
	}
	return record_source__needs_reopening(coverage->source);
}

static enum cpu_state postpone(struct coverage *coverage, int err)
{
	coverage->error = err;
	coverage->next_retry = clock__ns(CLOCK_MONOTONIC) + RETRY_INTERVAL;
	return CPU__PENDING;
}

static enum cpu_state reopen(struct coverage *coverage, int cpu)
{
	struct reopener *reopener;
	int err = 0;

	if (is_added(coverage, cpu))
		return CPU__ADDED;
	list_for_each_entry(reopener, &coverage->reopeners, node)
		err = reopener__reopen(reopener, cpu) ?: err;
	if (err)
		return err == -ECHILD ? CPU__LACKS_THREADS : postpone(coverage, err);
	err = record_source__reopen(coverage->source, cpu);
	if (err)
		return err == -EOPNOTSUPP ? CPU__LACKS_SWITCH_INS : postpone(coverage, err);
	return CPU__RECORDED;
}

static void reopen_pending(struct coverage *coverage)
{
	/* A CPU gets its sysfs folder before it runs. An event opened in between stays dead. */
	struct perf_cpu_map *online = perf_cpu_map__new_online_cpus();

	coverage->next_retry = NEVER;
	coverage->drain(coverage);
	for (int cpu = 0; cpu < coverage->cpus.nr; cpu++) {
		if (coverage->states[cpu] != CPU__PENDING)
			continue;
		if (online && perf_cpu_map__has(online, (struct perf_cpu){ cpu }))
			coverage->states[cpu] = reopen(coverage, cpu);
		else
			postpone(coverage, -ENODEV);
	}
	perf_cpu_map__put(online);
}

/* Returns whether a gap has begun. */
static bool note_hotplug(struct coverage *coverage, int cpu)
{
	bool was_recorded = coverage->states[cpu] == CPU__RECORDED;
	struct reopener *reopener;

	coverage->states[cpu] = cpu_watch__is_there(&coverage->cpus, cpu) ? CPU__PENDING :
									    CPU__OFFLINE;
	list_for_each_entry(reopener, &coverage->reopeners, node) {
		if (!is_added(coverage, cpu))
			reopener__invalidate(reopener, cpu, NULL);
	}
	return was_recorded;
}

static void on_cpus(struct cpu_watch *cpus)
{
	struct coverage *coverage = container_of(cpus, struct coverage, cpus);
	unsigned int nr_gaps = 0;
	bool changed = false;

	for (int cpu = 0; cpu < cpus->nr && !coverage->is_stopped; cpu++) {
		if (!cpu_watch__refresh(cpus, cpu) || !depends_on(coverage, cpu))
			continue;
		nr_gaps += note_hotplug(coverage, cpu);
		changed = true;
	}
	if (!changed)
		return;
	reopen_pending(coverage);
	task_table__mark_stale(coverage->tasks);
	report(coverage, nr_gaps, "CPU hotplug");
}

static void note_new_cgroup(struct coverage *coverage, const struct cgroup *cgroup)
{
	for (int cpu = 0; cpu < coverage->recorded->nr_cpus; cpu++) {
		reopener__invalidate(coverage->recorded, cpu, cgroup);
		if (coverage->states[cpu] == CPU__RECORDED &&
		    cpu_watch__is_there(&coverage->cpus, cpu))
			coverage->states[cpu] = CPU__PENDING;
	}
}

static void on_cgroups(struct cgroup_watch *cgroups)
{
	struct coverage *coverage = container_of(cgroups, struct coverage, cgroups);
	struct followed_cgroup *followed;
	unsigned int nr_gaps = 0;
	bool any_new = false;

	if (coverage->is_stopped)
		return;
	cgroups->needs_polling = false;
	cgroup_watch__for_each(cgroups, followed) {
		bool was_there = !followed->err, is_new = cgroup_watch__refresh(cgroups, followed);

		nr_gaps += was_there && (is_new || followed->err);
		any_new |= is_new;
		if (is_new)
			note_new_cgroup(coverage, followed->cgroup);
	}
	if (any_new)
		reopen_pending(coverage);
	report(coverage, nr_gaps, "a cgroup was made anew");
}

int coverage__init(struct coverage *coverage)
{
	int err = cpu_watch__init(&coverage->cpus);

	INIT_LIST_HEAD(&coverage->reopeners);
	coverage->cpus.notify = on_cpus;
	coverage->cgroups.notify = on_cgroups;
	coverage->next_retry = NEVER;
	coverage->states = err ? NULL : calloc(coverage->cpus.nr, sizeof(*coverage->states));
	return coverage->states ? 0 : -ENOMEM;
}

int coverage__start(struct coverage *coverage, struct reopener *recorded, struct loop *loop)
{
	int err = cgroup_watch__start(&coverage->cgroups, recorded->evlist, loop);

	coverage->recorded = recorded;
	list_add(&recorded->node, &coverage->reopeners);
	for (int cpu = 0; cpu < recorded->nr_cpus; cpu++)
		coverage->depends_on_cpus |= depends_on(coverage, cpu);
	cpu_watch__start(&coverage->cpus, loop);
	return err;
}

void coverage__check(struct coverage *coverage)
{
	coverage->last_check = clock__ns(CLOCK_MONOTONIC);
	on_cpus(&coverage->cpus);
	on_cgroups(&coverage->cgroups);
}

void coverage__tick(struct coverage *coverage)
{
	if (coverage->depends_on_cpus)
		cpu_watch__tick(&coverage->cpus);
	if (coverage->cgroups.needs_polling)
		on_cgroups(&coverage->cgroups);
	if (coverage->last_check >= coverage->next_retry) {
		reopen_pending(coverage);
		task_table__mark_stale(coverage->tasks);
		report(coverage, 0, "its events could not be opened");
	}
	count_time(coverage, false);
}

const char *coverage__gap_within(const struct coverage *coverage, u64 duration)
{
	u64 age = clock__ns(CLOCK_MONOTONIC) - coverage->last_gap_at;

	return *coverage->unrecorded || age < duration ? coverage->last_gap : "";
}

void coverage__exit(struct coverage *coverage)
{
	cgroup_watch__exit(&coverage->cgroups);
	cpu_watch__exit(&coverage->cpus);
	free(coverage->states);
}
