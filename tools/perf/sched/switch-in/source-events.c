// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <internal/lib.h>
#include <internal/xyarray.h>
#include <perf/cpumap.h>
#include <perf/threadmap.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>
#include "perf-sys.h"
#include "sched/bpf.h"
#include "sched/switch-in/source-events.h"
#include "util/cpumap.h"
#include "util/evsel.h"
#include "util/rlimit.h"

static int open_event(struct perf_event_attr *attr, int tid, int cpu)
{
	enum rlimit_action raised = NO_CHANGE;
	int fd;

	do {
		fd = sys_perf_event_open(attr, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
	} while (fd < 0 && errno == EMFILE && rlimit__increase_nofile(&raised));
	return fd < 0 ? -errno : fd;
}

static struct perf_event_attr common_attr(const struct evsel *outs)
{
	return (struct perf_event_attr){
		.size		= sizeof(struct perf_event_attr),
		.type		= PERF_TYPE_SOFTWARE,
		.sample_type	= PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID,
		.sample_id_all	= 1,
		.use_clockid	= outs->core.attr.use_clockid,
		.clockid	= outs->core.attr.clockid,
	};
}

static int open_wakeups(const struct switch_tap *tap, struct tap_cpu *cpu,
			struct perf_event_attr attr)
{
	attr.type = PERF_TYPE_TRACEPOINT;
	attr.config = tap->wakeup_config;
	cpu->wakeup_fd = open_event(&attr, -1, cpu->cpu);
	if (cpu->wakeup_fd < 0)
		return cpu->wakeup_fd;
	return ioctl(cpu->wakeup_fd, PERF_EVENT_IOC_SET_OUTPUT, cpu->fd) ||
	       ioctl(cpu->wakeup_fd, PERF_EVENT_IOC_ID, &cpu->wakeup_id) ? -errno : 0;
}

/* The first source of a CPU is mapped. A later one takes over its ring and its descriptor. */
static int set_source(const struct switch_tap *tap, struct tap_cpu *cpu, int fd)
{
	struct perf_mmap_param param = { PROT_READ | PROT_WRITE, (int)tap->ring_size - 1 };
	int err;

	if (!cpu->ring.base) {
		cpu->fd = fd;
		perf_mmap__init(&cpu->ring, NULL, false, NULL);
		if (perf_mmap__mmap(&cpu->ring, &param, fd, (struct perf_cpu){ cpu->cpu }))
			return -errno;
		cpu->cursor = (struct ring_cursor){
			cpu->ring.base, cpu->ring.base + page_size, tap->ring_size, 0, 0,
		};
		return 0;
	}
	err = ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, cpu->fd) ? -errno : 0;
	if (!err) {
		cpu->nr_lost_before = tap_cpu__nr_lost(cpu);
		ioctl(cpu->fd, PERF_EVENT_IOC_DISABLE, 0);
		dup3(fd, cpu->fd, O_CLOEXEC);
		if (cpu->wakeup_fd >= 0)
			close(cpu->wakeup_fd);
		cpu->wakeup_fd = -1;
	}
	close(fd);
	return err;
}

static int open_source(struct switch_tap *tap, struct tap_cpu *cpu, const struct evsel *outs)
{
	struct perf_event_attr attr = common_attr(outs);
	int fd, err;

	attr.type = tap->filter ? PERF_TYPE_SOFTWARE : PERF_TYPE_TRACEPOINT;
	attr.config = tap->filter ? PERF_COUNT_SW_BPF_OUTPUT : outs->core.attr.config;
	attr.sample_type |= PERF_SAMPLE_RAW;
	attr.sample_period = 1;
	attr.read_format = outs->core.attr.read_format & PERF_FORMAT_LOST;
	attr.disabled = 1;
	attr.watermark = 1;
	attr.wakeup_watermark = tap->ring_size / 4;
	fd = open_event(&attr, -1, cpu->cpu);
	err = fd < 0 ? fd : set_source(tap, cpu, fd);
	if (!err && tap->wakeup_config)
		err = open_wakeups(tap, cpu, attr);
	if (err)
		return err;
	if (tap->filter)
		return switch_filter__set_output(tap->filter, cpu->cpu, cpu->fd);
	return ioctl(cpu->fd, PERF_EVENT_IOC_SET_FILTER, "next_pid != 0") ? -errno : 0;
}

static int open_markers(struct switch_tap *tap, struct tap_cpu *cpu, struct evsel *outs)
{
	struct perf_event_attr attr = common_attr(outs);

	attr.config = PERF_COUNT_SW_DUMMY;
	attr.context_switch = 1;
	attr.task = tap->wakeup_config != 0;
	attr.inherit = outs->core.attr.inherit;
	attr.enable_on_exec = evsel__leader(outs)->core.attr.enable_on_exec;
	attr.disabled = attr.enable_on_exec;

	for (int i = 0; i < perf_thread_map__nr(outs->core.threads); i++) {
		int fd = open_event(&attr, perf_thread_map__pid(outs->core.threads, i), cpu->cpu);

		if (fd == -ESRCH)
			continue;
		if (fd < 0)
			return fd;
		tap->markers[tap->nr_markers++] = fd;
	}
	cpu->end_marker = tap->nr_markers;
	return 0;
}

static int connect_markers(const struct switch_tap *tap, int index)
{
	const struct tap_cpu *cpu = &tap->cpus[index];

	for (size_t i = index ? cpu[-1].end_marker : 0; i < cpu->end_marker; i++) {
		if (ioctl(tap->markers[i], PERF_EVENT_IOC_SET_OUTPUT, cpu->fd))
			return -errno;
	}
	return 0;
}

static int attach_filter(struct switch_tap *tap, struct xyarray *fds)
{
	int err = 0;

	for (size_t i = 0; i < fds->entries && !err; i++) {
		int fd = *(int *)xyarray__entry(fds, i / fds->max_y, i % fds->max_y);
		u64 id;

		if (fd >= 0)
			err = ioctl(fd, PERF_EVENT_IOC_ID, &id) ? -errno :
			      switch_filter__add_event(tap->filter, id);
	}
	return err ?: switch_filter__attach(tap->filter);
}

static void close_markers(struct switch_tap *tap)
{
	while (tap->nr_markers)
		close(tap->markers[--tap->nr_markers]);
}

int switch_tap__open(struct switch_tap *tap, struct evsel *outs)
{
	struct perf_cpu_map *online = perf_cpu_map__new_online_cpus();
	size_t nr_cpus = perf_cpu_map__nr(online);
	int err;

	tap->cpus = calloc(nr_cpus, sizeof(*tap->cpus));
	tap->markers = calloc(nr_cpus * perf_thread_map__nr(outs->core.threads), sizeof(int));
	err = online && tap->cpus && tap->markers ? 0 : -ENOMEM;

	while (!err && (size_t)tap->nr_cpus < nr_cpus) {
		struct tap_cpu *cpu = &tap->cpus[tap->nr_cpus];

		cpu->cpu = perf_cpu_map__cpu(online, tap->nr_cpus++).cpu;
		cpu->fd = -1;
		cpu->wakeup_fd = -1;
		err = open_markers(tap, cpu, outs);
	}
	perf_cpu_map__put(online);
	return err;
}

static void close_sources(struct switch_tap *tap)
{
	switch_filter__delete(tap->filter);
	tap->filter = NULL;
	for (int i = 0; i < tap->nr_cpus; i++) {
		struct tap_cpu *cpu = &tap->cpus[i];

		if (cpu->ring.base)
			perf_mmap__munmap(&cpu->ring);
		if (cpu->fd >= 0)
			close(cpu->fd);
		if (cpu->wakeup_fd >= 0)
			close(cpu->wakeup_fd);
		cpu->fd = -1;
		cpu->wakeup_fd = -1;
	}
}

int switch_tap__connect(struct switch_tap *tap, struct evsel *outs, bool use_bpf)
{
	int err;

	if (use_bpf)
		tap->filter = switch_filter__load(cpu__max_cpu().cpu, outs->core.fd->entries);
	err = use_bpf && !tap->filter ? -EOPNOTSUPP : 0;

	for (int i = 0; i < tap->nr_cpus && !err; i++)
		err = open_source(tap, &tap->cpus[i], outs) ?: connect_markers(tap, i);
	if (!err && use_bpf)
		err = attach_filter(tap, outs->core.fd);
	/* While there is any, the kernel does more at every switch of every task. */
	if (!err && use_bpf && !tap->wakeup_config)
		close_markers(tap);
	if (err)
		close_sources(tap);
	return err;
}

int switch_tap__reopen(struct switch_tap *tap, struct evsel *outs, int cpu)
{
	for (int i = 0; i < tap->nr_cpus; i++) {
		if (tap->cpus[i].cpu == cpu)
			return open_source(tap, &tap->cpus[i], outs);
	}
	return -EOPNOTSUPP;
}

void switch_tap__close(struct switch_tap *tap)
{
	close_sources(tap);
	close_markers(tap);
	free(tap->markers);
	free(tap->cpus);
}

/* The markers stay on. Were only some of them on, a switch could pass for a switch-in. */
void switch_tap__set_enabled(struct switch_tap *tap, bool enabled)
{
	unsigned long request = enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE;

	for (int i = 0; i < tap->nr_cpus; i++) {
		ioctl(tap->cpus[i].fd, request, 0);
		if (tap->wakeup_config)
			ioctl(tap->cpus[i].wakeup_fd, request, 0);
	}
}

static u64 nr_lost(int fd)
{
	u64 count_and_lost[2] = {};

	return read(fd, count_and_lost, sizeof(count_and_lost)) < 0 ? 0 : count_and_lost[1];
}

u64 tap_cpu__nr_lost(const struct tap_cpu *cpu)
{
	return cpu->nr_lost_before + nr_lost(cpu->fd) + nr_lost(cpu->wakeup_fd);
}
