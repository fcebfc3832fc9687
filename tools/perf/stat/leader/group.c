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
#include "stat/leader/group.h"
#include "perf-sys.h"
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
 * Gives the members what they missed while throttled. The twin is read first, so what
 * happens between the two reads is left for the next time, and never counted twice.
 */
static void recover(struct track *track, const struct tick *tick)
{
	struct group *group = container_of(track, struct group, track);

	/* Time off the PMU is made up for by scaling. */
	if (tick->run != tick->ena)
		return;
	for (size_t i = 0; i < track->nr; i++) {
		const struct group_member *member = &group->members[i];
		struct track_member *counts = &track->members[i];

		if (evsel__is_clock(member->evsel)) {
			counts->base.val = counts->latest.val + tick->run - track->last->run -
					   tick->values[i];
		} else if (member->twin_fd >= 0) {
			u64 twin = member->twin_base + read_value(member->twin_fd);
			u64 own = counts->base.val + read_value(member->fd);

			counts->base.val += max(twin, own) - own;
		}
	}
}

int group__init(struct group *group, const struct ticker *ticker, struct perf_cpu cpu,
		struct evsel **evsels, size_t nr)
{
	*group = (struct group){
		.ticker = ticker, .cpu = cpu, .fd = -1,
		.members = calloc(nr + 1, sizeof(*group->members)),
		.reading = calloc(1, tick__size(nr)),
	};
	if (!group->members || !group->reading)
		return -ENOMEM;
	for (size_t i = 0; i < nr; i++)
		group->members[i] = (struct group_member){ evsels[i], .fd = -1, .twin_fd = -1 };
	if (track__init(&group->track, nr, ticker->step))
		return -ENOMEM;
	group->track.recover = recover;
	return 0;
}

static int open_event(struct perf_event_attr *attr, struct perf_cpu cpu, int leader_fd)
{
	int fd = sys_perf_event_open(attr, -1, cpu.cpu, leader_fd, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

/* Its attributes are as perf stat has opened it, after any fallback. */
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

static int open_members(struct group *group, bool with_twins)
{
	struct perf_event_attr attr = group->ticker->attr;

	attr.pinned = group->pinned;
	group->fd = open_event(&attr, group->cpu, -1);
	if (group->fd < 0)
		return group->fd;

	for (size_t i = 0; i < group->track.nr; i++) {
		struct group_member *member = &group->members[i];
		struct evsel *evsel = member->evsel;

		member->fd = open_counter(evsel->core.attr, evsel->filter, group->cpu, group->fd);
		if (member->fd < 0)
			return member->fd;
		if (!with_twins || evsel__needs_counter(evsel) || evsel__is_clock(evsel))
			continue;
		member->twin_base = group->track.members[i].latest.val;
		member->twin_fd = open_counter(evsel->core.attr, evsel->filter, group->cpu, -1);
		if (member->twin_fd < 0)
			return member->twin_fd;
	}
	return 0;
}

int group__open(struct group *group)
{
	int err = open_members(group, !group->track.pacer);

	memset(group->reading, 0, tick__size(group->track.nr));
	group->is_new = true;
	if (err)
		group__close(group);
	return err;
}

/*
 * The kernel accepts a group that needs a counter which the NMI watchdog holds, and
 * then never runs it. A pinned one is run at once, or fails and reads as empty.
 */
int group__try(struct group *group, const struct perf_event_attr **pinned, size_t nr)
{
	size_t size = tick__size(group->track.nr + nr), nr_open = 0;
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
	group__close(group);
	while (nr_open)
		close_fd(&fds[--nr_open]);
	free(fds);
	free(reading);
	return ret;
}

int group__map(struct group *group, size_t size)
{
	char *page = mmap(NULL, page_size + size, PROT_READ | PROT_WRITE, MAP_SHARED, group->fd, 0);

	if (page == MAP_FAILED)
		return -errno;
	track__set_ring(&group->track, page, page + page_size, size);
	return 0;
}

void group__unmap(struct group *group)
{
	if (group->track.ring.page)
		munmap(group->track.ring.page, page_size + group->track.ring.size);
	track__set_ring(&group->track, NULL, NULL, 0);
}

void group__close(struct group *group)
{
	group__unmap(group);
	for (size_t i = 0; i < group->track.nr; i++) {
		close_fd(&group->members[i].fd);
		close_fd(&group->members[i].twin_fd);
	}
	close_fd(&group->fd);
}

void group__exit(struct group *group)
{
	group__close(group);
	track__exit(&group->track);
	free(group->members);
	free(group->reading);
}

static bool is_wanted(const struct group_member *member)
{
	return !evsel__leader(member->evsel)->disabled;
}

bool group__follows_evsels(const struct group *group)
{
	for (size_t i = 0; i < group->track.nr; i++) {
		if (is_wanted(&group->members[i]) != (group->running && group->track.members[i].on))
			return false;
	}
	return true;
}

static void set_enabled(int fd, bool on)
{
	if (fd >= 0)
		ioctl(fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

static void begin_period(struct group *group)
{
	u64 period = group->ticker->attr.sample_period;

	ioctl(group->fd, PERF_EVENT_IOC_PERIOD, &period);
}

void group__start(struct group *group)
{
	for (size_t i = 0; i < group->track.nr; i++) {
		bool on = is_wanted(&group->members[i]);

		group->track.members[i].on = on;
		set_enabled(group->members[i].fd, on);
		set_enabled(group->members[i].twin_fd, on);
	}
	if (!group->is_new)
		begin_period(group);
	set_enabled(group->fd, true);
	track__resume(&group->track, clock__ns(CLOCK_MONOTONIC), group->is_new);
	group->running = true;
	group->is_new = false;
}

static bool read_tick(struct group *group)
{
	size_t nr = group->track.nr;
	struct tick *tick = group->reading;

	if (read(group->fd, &tick->nr, tick__size(nr) - offsetof(struct tick, nr)) <= 0)
		return false;
	tick->time = clock__ns(CLOCK_MONOTONIC);
	/* Its CPU has been offline, which leaves each event on its own. */
	for (size_t i = 0; i < nr && tick->nr != nr + 1; i++)
		tick->values[i] = read_value(group->members[i].fd);
	return true;
}

void group__stop(struct group *group)
{
	set_enabled(group->fd, false);
	for (size_t i = 0; i < group->track.nr; i++)
		set_enabled(group->members[i].twin_fd, false);
	read_tick(group);
	group->running = false;
	group->astray = false;
}

void group__restart(struct group *group)
{
	begin_period(group);
	/* This point of the grid would otherwise get no tick. */
	if (group->astray && !group->track.throttled && read_tick(group))
		track__queue(&group->track, group->reading);
	group->track.throttled = false;
	group->astray = false;
}
