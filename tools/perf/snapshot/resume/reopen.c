// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <internal/lib.h>
#include <internal/mmap.h>
#include <internal/xyarray.h>
#include <linux/kernel.h>
#include <perf/cpumap.h>
#include <perf/threadmap.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>
#include "common/compat.h"
#include "common/loop.h"
#include "perf-sys.h"
#include "snapshot/resume/reopen.h"
#include "util/cgroup.h"
#include "util/cpumap.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/hashmap.h"
#ifdef HAVE_BPF_SKEL
#include "bpf_skel/sample_filter.skel.h"
#include "util/pmu.h"
#endif

#define ALL_TASKS (-1)

/* One evsel on one CPU, for one thread or for ALL_TASKS. */
struct event_slot {
	/* Has the descriptor, or -1. Only a late CPU's are waited on here. */
	struct watch		watch;
	struct cpu_events	*events;
	struct evsel		*evsel;
	pid_t			tid;
	/* The event before the present one may still have records in the ring. */
	u64			file_id, id, previous_id;
	bool			is_dead;
};

struct cpu_events {
	struct reopener		*reopener;
	struct perf_cpu		cpu;
	bool			is_late;
	/* Some per-task event was not open when the target's new threads could inherit it. */
	bool			lacks_threads;
	struct perf_mmap	late_ring;
	int			nr;
	struct event_slot	slots[];
};

/* @events is NULL for a CPU that has none. */
#define for_each_slot(events, slot) \
	for (struct event_slot *(slot) = (events) ? (events)->slots : NULL; \
	     (slot) && (slot) < (events)->slots + (events)->nr; (slot)++)

static bool is_bound_to_cpu(const struct evsel *evsel)
{
	return evsel->cgrp || evsel->core.system_wide ||
	       perf_thread_map__pid(evsel->core.threads, 0) == ALL_TASKS;
}

static u64 event__id(int fd)
{
	u64 id = 0;

	ioctl(fd, PERF_EVENT_IOC_ID, &id);
	return id;
}

/* Linux 6.0 and later count the records that did not fit into a ring. That count comes last. */
static u64 event__nr_lost(const struct evsel *evsel, int fd)
{
	u64 values[8];
	ssize_t size = evsel->core.attr.read_format & PERF_FORMAT_LOST ?
		       read(fd, values, sizeof(values)) : 0;

	return size > 0 ? values[size / sizeof(u64) - 1] : 0;
}

static void slot__follow_evsel(const struct event_slot *slot)
{
	if (slot->watch.fd >= 0 && evsel__is_group_leader(slot->evsel))
		ioctl(slot->watch.fd,
		      slot->evsel->disabled ? PERF_EVENT_IOC_DISABLE : PERF_EVENT_IOC_ENABLE, 0);
}

static int slot__group_fd(const struct event_slot *slot)
{
	if (evsel__is_group_leader(slot->evsel))
		return -1;
	for_each_slot(slot->events, at) {
		if (at->evsel == evsel__leader(slot->evsel) && at->tid == slot->tid)
			return at->watch.fd;
	}
	return -1;
}

static int apply_filters(const struct evsel *evsel, int fd)
{
	if (evsel->filter && ioctl(fd, PERF_EVENT_IOC_SET_FILTER, evsel->filter))
		return -errno;
	if (list_empty(&evsel->bpf_filters))
		return 0;
#ifdef HAVE_BPF_SKEL
	if (evsel->bpf_skel) {
		const struct sample_filter_bpf *skel = evsel->bpf_skel;

		return ioctl(fd, PERF_EVENT_IOC_SET_BPF,
			     bpf_program__fd(skel->progs.perf_sample_filter)) ? -errno : 0;
	}
#endif
	/* An unprivileged user's pinned filter knows its events by their ids. */
	return -EOPNOTSUPP;
}

/* Returns a descriptor or a negative errno. A group's leader is opened disabled. */
static int slot__open(const struct event_slot *slot, bool at_start)
{
	const struct evsel *evsel = slot->evsel;
	struct perf_event_attr attr = evsel->core.attr;
	int fd, err;

	attr.disabled = evsel__is_group_leader(evsel);
	attr.enable_on_exec &= at_start;
	fd = sys_perf_event_open(&attr, evsel->cgrp ? evsel->cgrp->fd : slot->tid,
				 slot->events->cpu.cpu, slot__group_fd(slot), evsel->open_flags);
	err = fd < 0 ? -errno : apply_filters(evsel, fd);
	if (err && fd >= 0)
		close(fd);
	return err ?: fd;
}

/* Files have the ids that their header had at the start, and no reader accepts others. */
static int slot__map_id(struct event_slot *slot, int fd)
{
	struct hashmap *file_ids = slot->events->reopener->file_ids;

	if (!file_ids)
		return 0;
	hashmap__delete(file_ids, (long)slot->previous_id, NULL, NULL);
	slot->previous_id = slot->id;
	slot->id = event__id(fd);
	return hashmap__set(file_ids, (long)slot->id, &slot->file_id, NULL, NULL);
}

static void on_late_event(struct watch *watch, u32 events)
{
	struct reopener *reopener = container_of(watch, struct event_slot, watch)->events->reopener;

	if (events & (EPOLLHUP | EPOLLERR))
		loop__remove(reopener->loop, watch);
	reopener->readable(reopener);
}

static int map_late_ring(struct cpu_events *events, int fd)
{
	struct reopener *reopener = events->reopener;
	struct perf_mmap_param param = {
		.prot = PROT_READ | PROT_WRITE,
		.mask = (int)(evlist__core(reopener->evlist)->mmap_len - page_size - 1),
	};

	if (perf_mmap__mmap(&events->late_ring, &param, fd, events->cpu))
		return -errno;
	/* With a count of 1, libperf would unmap the ring once it is empty. */
	refcount_set(&events->late_ring.refcnt, 2);
	reopener->mapped(reopener, &events->late_ring);
	return 0;
}

/* Gives the first event of a late CPU's slot its ring. */
static int slot__connect(struct event_slot *slot)
{
	struct cpu_events *events = slot->events;
	int fd = slot->watch.fd, err = slot__map_id(slot, fd);

	if (!err && !events->late_ring.base)
		err = map_late_ring(events, fd);
	else if (!err && ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, events->late_ring.fd))
		err = -errno;
	slot->watch.ready = err ? NULL : on_late_event;
	return err ?: loop__add(events->reopener->loop, &slot->watch, EPOLLIN);
}

/*
 * The event that a ring was mapped from lives as long as the mapping. It stays in the
 * epoll set, and signals the records of whatever event writes to its ring.
 */
static int slot__replace(struct event_slot *slot, int fd)
{
	int old = slot->watch.fd;
	int err = ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, old) ? -errno : slot__map_id(slot, fd);

	if (!err) {
		ioctl(old, PERF_EVENT_IOC_DISABLE, 0);
		slot->events->reopener->nr_lost += event__nr_lost(slot->evsel, slot->watch.fd);
		dup3(fd, old, O_CLOEXEC);
	}
	close(fd);
	return err;
}

static int slot__reopen(struct event_slot *slot)
{
	struct cpu_events *events = slot->events;
	int fd;

	if (events->is_late && slot->watch.fd >= 0 && !slot->watch.ready) {
		int err = slot__connect(slot);

		if (err || slot->tid != ALL_TASKS)
			return err;
	}
	fd = slot__open(slot, false);
	/* Its thread has exited, its cgroup is missing, or its PMU is another kind of core's. */
	if (fd == -ESRCH || (fd == -ENOENT && (events->is_late || slot->evsel->cgrp)))
		return 0;
	if (fd < 0)
		return fd;
	if (slot->watch.fd >= 0)
		return slot__replace(slot, fd);
	events->lacks_threads |= slot->tid != ALL_TASKS && slot->evsel->core.attr.inherit;
	slot->watch.fd = fd;
	return slot__connect(slot);
}

int reopener__reopen(struct reopener *reopener, int cpu)
{
	struct cpu_events *events = reopener->cpus[cpu];
	int err = 0;

	if (!events)
		return 0;
	for_each_slot(events, slot) {
		if (!slot->is_dead)
			continue;
		err = slot__reopen(slot);
		if (err)
			break;
		slot->is_dead = false;
		slot__follow_evsel(slot);
	}
	return err ?: events->lacks_threads ? -ECHILD : 0;
}

void reopener__invalidate(struct reopener *reopener, int cpu, const struct cgroup *cgroup)
{
	for_each_slot(reopener->cpus[cpu], slot)
		slot->is_dead |= slot->tid == ALL_TASKS &&
				 (!cgroup || evsel__leader(slot->evsel)->cgrp == cgroup);
}

bool reopener__depends_on(const struct reopener *reopener, int cpu)
{
	if (!reopener->cpus[cpu])
		return false;
	for_each_slot(reopener->cpus[cpu], slot) {
		if (slot->tid == ALL_TASKS || slot->is_dead)
			return true;
	}
	return reopener->cpus[cpu]->lacks_threads;
}

/* How many slots the evsel needs on that CPU. */
static int nr_slots(const struct evsel *evsel, struct perf_cpu cpu, bool is_late)
{
	const struct perf_pmu *pmu = evsel__find_pmu(evsel);
	const struct perf_evsel *core = &evsel->core;

	/* The kernel moves an uncore event to another CPU by itself. */
	if (perf_cpu_map__has_any_cpu(core->cpus) || (pmu && pmu->cpus && !pmu->is_core))
		return 0;
	if (!is_late)
		return is_bound_to_cpu(evsel) && perf_cpu_map__has(core->cpus, cpu);
	if (evlist__core(evsel->evlist)->has_user_cpus && !core->system_wide)
		return 0;
	return is_bound_to_cpu(evsel) ? 1 : perf_thread_map__nr(core->threads);
}

static void add_slot(struct cpu_events *events, struct evsel *evsel, int thread)
{
	struct event_slot *slot = &events->slots[events->nr++];
	struct perf_evsel *core = &evsel->core;

	*slot = (struct event_slot){
		.watch.fd = -1, .events = events, .evsel = evsel, .is_dead = events->is_late,
		.tid = is_bound_to_cpu(evsel) ? ALL_TASKS :
						perf_thread_map__pid(core->threads, thread),
		.file_id = core->ids ? core->id[0] : 0,
	};
	if (!events->is_late) {
		slot->watch.fd = *(int *)xyarray__entry(core->fd,
							perf_cpu_map__idx(core->cpus, events->cpu),
							0);
		slot->file_id = event__id(slot->watch.fd);
	} else if (slot->tid != ALL_TASKS) {
		/* Open it now, so that new threads inherit it. That works on an offline CPU. */
		int fd = slot__open(slot, true);

		slot->watch.fd = max(fd, -1);
	}
}

static int add_cpu(struct reopener *reopener, struct perf_cpu cpu)
{
	bool is_late = !perf_cpu_map__has(evlist__core(reopener->evlist)->all_cpus, cpu);
	struct cpu_events *events;
	struct evsel *evsel;
	size_t nr = 0;

	evlist__for_each_entry(reopener->evlist, evsel)
		nr += nr_slots(evsel, cpu, is_late);
	if (!nr)
		return 0;
	events = calloc(1, sizeof(*events) + nr * sizeof(*events->slots));
	if (!events)
		return -ENOMEM;
	*events = (struct cpu_events){ .reopener = reopener, .cpu = cpu, .is_late = is_late };
	reopener->cpus[cpu.cpu] = events;
	evlist__for_each_entry(reopener->evlist, evsel) {
		for (int thread = 0; thread < nr_slots(evsel, cpu, is_late); thread++)
			add_slot(events, evsel, thread);
	}
	return 0;
}

static struct cpu_events *late_events(const struct reopener *reopener, int cpu)
{
	return reopener->cpus[cpu] && reopener->cpus[cpu]->is_late ? reopener->cpus[cpu] : NULL;
}

static void on_toggle(void *arg)
{
	struct reopener *reopener = arg;

	for (int cpu = 0; cpu < reopener->nr_cpus; cpu++) {
		for_each_slot(late_events(reopener, cpu), slot)
			slot__follow_evsel(slot);
	}
}

int reopener__init(struct reopener *reopener, struct evlist *evlist)
{
	int nr_cpus = cpu__max_present_cpu().cpu, err = 0;
	struct evsel *evsel;

	reopener->cpus = calloc(nr_cpus, sizeof(void *));
	if (!reopener->cpus)
		return -ENOMEM;
	reopener->nr_cpus = nr_cpus;
	reopener->evlist = evlist;
	toggle_watch__start(&reopener->toggles, evlist, on_toggle, reopener);

	/* perf sets this only when it disables an event that was on. */
	evlist__for_each_entry(evlist, evsel)
		evsel->disabled = evsel->core.attr.disabled && !evsel->core.attr.enable_on_exec;
	for (int cpu = 0; cpu < nr_cpus && !err; cpu++)
		err = add_cpu(reopener, (struct perf_cpu){ cpu });
	return err;
}

void reopener__exit(struct reopener *reopener)
{
	for (int cpu = 0; cpu < reopener->nr_cpus; cpu++) {
		struct cpu_events *late = late_events(reopener, cpu);

		for_each_slot(late, slot) {
			if (slot->watch.fd >= 0)
				close(slot->watch.fd);
		}
		if (late)
			perf_mmap__munmap(&late->late_ring);
		free(reopener->cpus[cpu]);
	}
	free(reopener->cpus);
	toggle_watch__stop(&reopener->toggles);
}

struct perf_mmap *reopener__late_ring(const struct reopener *reopener, int cpu)
{
	struct cpu_events *late = late_events(reopener, cpu);

	return late && late->late_ring.base ? &late->late_ring : NULL;
}

u64 reopener__nr_lost(const struct reopener *reopener)
{
	u64 total = reopener->nr_lost;
	struct evsel *evsel;

	evlist__for_each_entry(reopener->evlist, evsel) {
		const struct xyarray *fds = evsel->core.fd;

		for (size_t i = 0; i < fds->entries; i++)
			total += event__nr_lost(evsel, ((const int *)fds->contents)[i]);
	}
	for (int cpu = 0; cpu < reopener->nr_cpus; cpu++) {
		if (!reopener__late_ring(reopener, cpu))
			continue;
		for_each_slot(reopener->cpus[cpu], slot)
			total += event__nr_lost(slot->evsel, slot->watch.fd);
	}
	return total;
}
