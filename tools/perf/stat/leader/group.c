// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <internal/lib.h>
#include <internal/xyarray.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>
#include "common/clock.h"
#include "perf-sys.h"
#include "stat/leader/group.h"
#include "util/evsel.h"
#include "util/pmu.h"

bool evsel__is_open(struct evsel *evsel)
{
	const int *fd = evsel->core.fd ? xyarray__entry(evsel->core.fd, 0, 0) : NULL;

	return evsel->supported && fd && *fd >= 0;
}

bool evsel__needs_counter(struct evsel *evsel)
{
	const struct perf_pmu *pmu = evsel__find_pmu(evsel);

	return pmu && pmu->is_core;
}

static void close_fd(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

static u64 read_value(int fd)
{
	u64 value;

	return read(fd, &value, sizeof(value)) == sizeof(value) ? value : 0;
}

/*
 * Gives the members what they missed while throttled. The backup is read first, so what
 * happens between the two reads is left for the next time, and never counted twice.
 */
static void recover(struct aligner *aligner, const struct tick *tick)
{
	struct leader_group *group = container_of(aligner, struct leader_group, aligner);

	/* A multiplexed group is scaled, which makes up for the time that it missed. */
	if (tick->run != tick->ena)
		return;
	for (size_t i = 0; i < aligner->nr; i++) {
		const struct leader_member *member = &group->members[i];
		struct aligner_member *counts = &aligner->members[i];

		if (evsel__is_clock(member->evsel)) {
			counts->base.val = counts->latest.val + tick->run - aligner->last->run -
					   tick->values[i];
		} else if (member->backup_fd >= 0) {
			u64 backup = member->backup_base + read_value(member->backup_fd);
			u64 own = counts->base.val + read_value(member->fd);

			counts->base.val += max(backup, own) - own;
		}
	}
}

int leader_group__init(struct leader_group *group, const struct leader_event *event,
		       struct perf_cpu cpu, struct evsel **evsels, size_t nr)
{
	*group = (struct leader_group){
		.event = event, .cpu = cpu, .fd = -1,
		.members = calloc(nr + 1, sizeof(*group->members)),
		.reading = calloc(1, tick__size(nr)),
	};
	if (!group->members || !group->reading)
		return -ENOMEM;
	for (size_t i = 0; i < nr; i++)
		group->members[i] = (struct leader_member){ evsels[i], .fd = -1, .backup_fd = -1 };
	if (aligner__init(&group->aligner, nr, event->step))
		return -ENOMEM;
	group->aligner.recover = recover;
	return 0;
}

static int open_event(struct perf_event_attr *attr, struct perf_cpu cpu, int leader_fd)
{
	int fd = sys_perf_event_open(attr, -1, cpu.cpu, leader_fd, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

/* @attr is as perf stat has opened the event, after any fallback. */
static int open_counter(struct perf_event_attr attr, const char *filter, struct perf_cpu cpu,
			int leader_fd)
{
	int fd;

	attr.sample_period = 0;
	attr.sample_type = 0;
	attr.read_format = 0;
	attr.inherit = 0;
	attr.disabled = leader_fd < 0;
	attr.use_clockid = 1;
	attr.clockid = CLOCK_MONOTONIC;
	fd = open_event(&attr, cpu, leader_fd);
	if (fd >= 0 && filter && ioctl(fd, PERF_EVENT_IOC_SET_FILTER, filter)) {
		int err = -errno;

		close(fd);
		return err;
	}
	return fd;
}

static int open_members(struct leader_group *group, bool with_backups)
{
	struct perf_event_attr attr = group->event->attr;

	attr.pinned = group->pinned;
	group->fd = open_event(&attr, group->cpu, -1);
	if (group->fd < 0)
		return group->fd;

	for (size_t i = 0; i < group->aligner.nr; i++) {
		struct leader_member *member = &group->members[i];
		struct evsel *evsel = member->evsel;

		member->fd = open_counter(evsel->core.attr, evsel->filter, group->cpu, group->fd);
		if (member->fd < 0)
			return member->fd;
		if (!with_backups || evsel__needs_counter(evsel) || evsel__is_clock(evsel))
			continue;
		member->backup_base = group->aligner.members[i].latest.val;
		member->backup_fd = open_counter(evsel->core.attr, evsel->filter, group->cpu, -1);
		if (member->backup_fd < 0)
			return member->backup_fd;
	}
	return 0;
}

int leader_group__open(struct leader_group *group)
{
	int err = open_members(group, !group->aligner.primary);

	memset(group->reading, 0, tick__size(group->aligner.nr));
	group->is_new = true;
	if (err)
		leader_group__close(group);
	return err;
}

/*
 * The kernel accepts a group that needs a counter which the NMI watchdog holds, and
 * then never runs it. A pinned one is run at once, or fails and reads as empty.
 */
int leader_group__try(struct leader_group *group, const struct perf_event_attr **pinned, size_t nr)
{
	size_t size = tick__size(group->aligner.nr + nr), nr_open = 0;
	int *fds = calloc(nr + 1, sizeof(*fds)), ret = -ENOMEM;
	void *reading = malloc(size);

	group->pinned = true;
	if (fds && reading)
		ret = open_members(group, false);
	for (; !ret && nr_open < nr; nr_open++) {
		struct perf_event_attr attr = *pinned[nr_open];

		attr.pinned = 0;
		fds[nr_open] = open_counter(attr, NULL, group->cpu, group->fd);
		ret = min(fds[nr_open], 0);
	}
	if (!ret) {
		ioctl(group->fd, PERF_EVENT_IOC_ENABLE, 0);
		ret = read(group->fd, reading, size) > 0;
	} else if (group->fd >= 0 && ret != -EMFILE && ret != -ENFILE && ret != -ENOMEM) {
		ret = 0;
	}
	leader_group__close(group);
	while (nr_open)
		close_fd(&fds[--nr_open]);
	free(fds);
	free(reading);
	return ret;
}

int leader_group__map(struct leader_group *group, size_t size)
{
	char *page = mmap(NULL, page_size + size, PROT_READ | PROT_WRITE, MAP_SHARED, group->fd, 0);

	if (page == MAP_FAILED)
		return -errno;
	aligner__set_ring(&group->aligner, page, page + page_size, size);
	return 0;
}

void leader_group__unmap(struct leader_group *group)
{
	if (group->aligner.ring.page)
		munmap(group->aligner.ring.page, page_size + group->aligner.ring.size);
	aligner__set_ring(&group->aligner, NULL, NULL, 0);
}

void leader_group__close(struct leader_group *group)
{
	leader_group__unmap(group);
	for (size_t i = 0; i < group->aligner.nr; i++) {
		close_fd(&group->members[i].fd);
		close_fd(&group->members[i].backup_fd);
	}
	close_fd(&group->fd);
}

void leader_group__exit(struct leader_group *group)
{
	leader_group__close(group);
	aligner__exit(&group->aligner);
	free(group->members);
	free(group->reading);
}

static bool is_wanted(const struct leader_member *member)
{
	return !evsel__leader(member->evsel)->disabled;
}

bool leader_group__follows_evsels(const struct leader_group *group)
{
	for (size_t i = 0; i < group->aligner.nr; i++) {
		bool counts = group->running && group->aligner.members[i].on;

		if (is_wanted(&group->members[i]) != counts)
			return false;
	}
	return true;
}

static void set_enabled(int fd, bool on)
{
	if (fd >= 0)
		ioctl(fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

static void begin_period(struct leader_group *group)
{
	u64 period = group->event->attr.sample_period;

	ioctl(group->fd, PERF_EVENT_IOC_PERIOD, &period);
}

void leader_group__start(struct leader_group *group)
{
	for (size_t i = 0; i < group->aligner.nr; i++) {
		bool on = is_wanted(&group->members[i]);

		group->aligner.members[i].on = on;
		set_enabled(group->members[i].fd, on);
		set_enabled(group->members[i].backup_fd, on);
	}
	if (!group->is_new)
		begin_period(group);
	set_enabled(group->fd, true);
	aligner__resume(&group->aligner, clock__ns(CLOCK_MONOTONIC), group->is_new);
	group->running = true;
	group->is_new = false;
}

static bool read_tick(struct leader_group *group)
{
	size_t nr = group->aligner.nr;
	struct tick *tick = group->reading;

	if (read(group->fd, &tick->nr, tick__size(nr) - offsetof(struct tick, nr)) <= 0)
		return false;
	tick->time = clock__ns(CLOCK_MONOTONIC);
	/* If its CPU has been offline, the group is split, and each member is read alone. */
	for (size_t i = 0; i < nr && tick->nr != nr + 1; i++)
		tick->values[i] = read_value(group->members[i].fd);
	return true;
}

void leader_group__stop(struct leader_group *group)
{
	if (!group->running)
		return;
	set_enabled(group->fd, false);
	for (size_t i = 0; i < group->aligner.nr; i++)
		set_enabled(group->members[i].backup_fd, false);
	read_tick(group);
	group->running = false;
	group->is_skewed = false;
}

void leader_group__restart(struct leader_group *group)
{
	begin_period(group);
	/* The restart skips the tick of this row, so read() stands in for it. */
	if (group->is_skewed && !group->aligner.throttled && read_tick(group))
		aligner__queue(&group->aligner, group->reading);
	group->aligner.throttled = false;
	group->is_skewed = false;
}
