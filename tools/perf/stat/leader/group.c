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
#include "util/topdown.h"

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

/*
 * Returns the index of the member that is to head the group, or @nr if the leader does.
 *
 * Intel's topdown events open only under "slots", which must not sample. Before Linux 6.2, the
 * first hardware event under a software head waits for an RCU grace period. And only a head that
 * does not sample has a ring that can wake perf for a throttling and for nothing else.
 */
static size_t choose_head(const struct leader_event *event, struct evsel **evsels, size_t nr)
{
	for (size_t i = 0; i < nr; i++) {
		if (arch_topdown_sample_read(evsels[i]))
			return i;
	}
	for (size_t i = 0; i < nr && !event->needs_counter; i++) {
		if (evsel__needs_counter(evsels[i]))
			return i;
	}
	return event->throttles_soon ? 0 : nr;
}

int leader_group__init(struct leader_group *group, const struct leader_event *event,
		       struct perf_cpu cpu, struct evsel **evsels, size_t nr)
{
	size_t head = choose_head(event, evsels, nr);

	*group = (struct leader_group){
		.event = event, .cpu = cpu, .fd = -1,
		.members = calloc(nr + 1, sizeof(*group->members)),
		.reading = calloc(1, tick__size(nr)),
	};
	if (!group->members || !group->reading)
		return -ENOMEM;
	/* The head comes first, and the others keep their order. */
	for (size_t i = 0; i < nr; i++) {
		size_t to = head == nr || i > head ? i : (i + 1) % (head + 1);

		group->members[to] = (struct leader_member){ evsels[i], .fd = -1, .backup_fd = -1 };
	}
	if (aligner__init(&group->aligner, nr, event->step))
		return -ENOMEM;
	group->aligner.recover = recover;
	group->aligner.has_head = head < nr;
	return 0;
}

static int head_of(const struct leader_group *group)
{
	return group->aligner.has_head ? group->members->fd : group->fd;
}

static int open_event(struct perf_event_attr *attr, struct perf_cpu cpu, int head_fd)
{
	int fd;

	attr->disabled = head_fd < 0;
	fd = sys_perf_event_open(attr, -1, cpu.cpu, head_fd, PERF_FLAG_FD_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

/* @attr is as perf stat has opened the event, after any fallback. */
int leader__open_counter(struct perf_event_attr attr, const char *filter, struct perf_cpu cpu,
			 int head_fd)
{
	int fd;

	attr.sample_period = 0;
	attr.sample_type = 0;
	attr.read_format = 0;
	attr.inherit = 0;
	attr.use_clockid = 1;
	attr.clockid = CLOCK_MONOTONIC;
	attr.watermark = 1;
	attr.wakeup_watermark = 1;
	fd = open_event(&attr, cpu, head_fd);
	if (fd >= 0 && filter && ioctl(fd, PERF_EVENT_IOC_SET_FILTER, filter)) {
		int err = -errno;

		close(fd);
		return err;
	}
	return fd;
}

static int open_member(struct leader_group *group, size_t i, bool with_backup)
{
	struct leader_member *member = &group->members[i];
	struct evsel *evsel = member->evsel;
	struct perf_event_attr attr = evsel->core.attr;

	attr.pinned = group->pinned && head_of(group) < 0;
	member->fd = leader__open_counter(attr, evsel->filter, group->cpu, head_of(group));
	if (member->fd < 0 || !with_backup || evsel__needs_counter(evsel) || evsel__is_clock(evsel))
		return min(member->fd, 0);
	member->backup_base = group->aligner.members[i].latest.val;
	member->backup_fd = leader__open_counter(evsel->core.attr, evsel->filter, group->cpu, -1);
	return min(member->backup_fd, 0);
}

static int open_members(struct leader_group *group, bool with_backups)
{
	struct perf_event_attr attr = group->event->attr;
	bool has_head = group->aligner.has_head;
	int err = has_head ? open_member(group, 0, with_backups) : 0;

	if (err)
		return err;
	attr.pinned = group->pinned && !has_head;
	group->fd = open_event(&attr, group->cpu, has_head ? group->members->fd : -1);
	err = min(group->fd, 0);
	for (size_t i = has_head; i < group->aligner.nr && !err; i++)
		err = open_member(group, i, with_backups);
	return err;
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

static void set_enabled(int fd, bool on)
{
	if (fd >= 0)
		ioctl(fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

static bool read_tick(struct leader_group *group)
{
	size_t nr = group->aligner.nr;
	struct tick *tick = group->reading;

	if (read(group->fd, &tick->nr, tick__size(nr) - offsetof(struct tick, nr)) <= 0)
		return false;
	tick->time = clock__ns(CLOCK_MONOTONIC);
	if (!nr || tick->nr == nr + 1)
		return true;
	/* If its CPU has been offline, the group is split, and each member is read alone. */
	for (size_t i = 0; i < nr; i++)
		tick->values[i] = read_value(group->members[i].fd);
	tick->first = tick->values[0];
	return true;
}

int leader_group__open_trial(struct leader_group *group)
{
	int err = open_members(group, false);

	if (!err)
		set_enabled(head_of(group), true);
	return err;
}

/* A pinned head that has failed to get on the PMU reads as empty. */
bool leader_group__has_run(struct leader_group *group)
{
	u64 value;

	if (group->aligner.has_head && read(head_of(group), &value, sizeof(value)) <= 0)
		return false;
	return read_tick(group) && group->reading->run >= group->reading->ena / 2;
}

static char *map_ring(int fd, size_t size)
{
	return mmap(NULL, page_size + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
}

int leader_group__map(struct leader_group *group, size_t size)
{
	char *page = map_ring(group->fd, size);

	if (page == MAP_FAILED)
		return -errno;
	aligner__set_ring(&group->aligner, page, page + page_size, size);
	if (!group->aligner.has_head)
		return 0;
	page = map_ring(head_of(group), page_size);
	if (page == MAP_FAILED)
		return -errno;
	group->aligner.head_ring = (struct ring_cursor){
		.page = (void *)page, .data = page + page_size, .size = page_size,
	};
	return 0;
}

/* A poll takes the kernel's signal, so this may not be called. perf checks the rings itself. */
static void on_alarm(struct watch *watch __maybe_unused, u32 events __maybe_unused)
{
}

void leader_group__watch(struct leader_group *group, struct loop *loop)
{
	group->alarm = (struct watch){ head_of(group), on_alarm };
	/* On edges only, as an event that has failed is always ready. */
	if (group->aligner.head_ring.page && group->event->throttles_soon)
		loop__add(loop, &group->alarm, EPOLLIN | EPOLLET);
}

void leader_group__unmap(struct leader_group *group)
{
	struct aligner *aligner = &group->aligner;

	if (aligner->ring.page)
		munmap(aligner->ring.page, page_size + aligner->ring.size);
	if (aligner->head_ring.page)
		munmap(aligner->head_ring.page, page_size + aligner->head_ring.size);
	aligner__set_ring(aligner, NULL, NULL, 0);
	aligner->head_ring = (struct ring_cursor){};
}

/* The head is closed last, or the others would each count on their own. */
void leader_group__close(struct leader_group *group)
{
	leader_group__unmap(group);
	if (group->aligner.has_head)
		close_fd(&group->fd);
	for (size_t i = group->aligner.nr; i--;) {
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
		/* The head counts for as long as any member does, and the aligner ignores it. */
		if (group->members[i].fd != head_of(group))
			set_enabled(group->members[i].fd, on);
		set_enabled(group->members[i].backup_fd, on);
	}
	if (!group->is_new)
		begin_period(group);
	set_enabled(head_of(group), true);
	aligner__resume(&group->aligner, clock__ns(CLOCK_MONOTONIC), group->is_new);
	group->running = true;
	group->is_new = false;
}

void leader_group__stop(struct leader_group *group)
{
	if (!group->running)
		return;
	set_enabled(head_of(group), false);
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
	if (!group->aligner.primary && group->event->is_periodic && read_tick(group))
		aligner__queue(&group->aligner, group->reading);
	group->aligner.throttled = false;
	group->is_skewed = false;
}
