// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <internal/lib.h>
#include <perf/threadmap.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include "sched/cpu-event.h"
#include "sched/switch-in/filter.h"
#include "sched/switch-in/source-events.h"
#include "util/evsel.h"

static struct perf_event_attr common_attr(const struct evsel *switches)
{
	return (struct perf_event_attr){
		.size		= sizeof(struct perf_event_attr),
		.type		= PERF_TYPE_SOFTWARE,
		.sample_type	= PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID,
		.read_format	= switches->core.attr.read_format & PERF_FORMAT_LOST,
		.sample_id_all	= 1,
		.use_clockid	= switches->core.attr.use_clockid,
		.clockid	= switches->core.attr.clockid,
	};
}

static int open_wakeups(const struct source_events *source, struct source_cpu *cpu,
			struct perf_event_attr attr)
{
	attr.type = PERF_TYPE_TRACEPOINT;
	attr.config = source->wakeup_config;
	cpu->wakeup_fd = sched__open_event(&attr, -1, cpu->cpu);
	if (cpu->wakeup_fd < 0)
		return cpu->wakeup_fd;
	return ioctl(cpu->wakeup_fd, PERF_EVENT_IOC_SET_OUTPUT, cpu->fd) ||
	       ioctl(cpu->wakeup_fd, PERF_EVENT_IOC_ID, &cpu->wakeup_id) ? -errno : 0;
}

static void close_fd(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

static u64 nr_lost_samples(const struct source_cpu *cpu)
{
	return cpu->nr_lost_before + sched__nr_lost(cpu->fd) + sched__nr_lost(cpu->wakeup_fd);
}

/* A CPU's first event is mapped. A later one takes over that ring and that descriptor. */
static int set_source(const struct source_events *source, struct source_cpu *cpu, int fd)
{
	size_t size = source->ring_size;
	void *page;
	int err;

	if (!cpu->cursor.page) {
		cpu->fd = fd;
		page = mmap(NULL, page_size + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
		if (page == MAP_FAILED)
			return -errno;
		cpu->cursor = (struct ring_cursor){ page, page + page_size, size, 0, 0 };
		return 0;
	}
	err = ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, cpu->fd) ? -errno : 0;
	if (!err) {
		cpu->nr_lost_before = nr_lost_samples(cpu);
		ioctl(cpu->fd, PERF_EVENT_IOC_DISABLE, 0);
		dup3(fd, cpu->fd, O_CLOEXEC);
		close_fd(&cpu->wakeup_fd);
	}
	close(fd);
	return err;
}

static int open_source(struct source_events *source, struct source_cpu *cpu,
		       const struct evsel *switches)
{
	struct perf_event_attr attr = common_attr(switches);
	int fd, err;

	attr.type = source->filter ? PERF_TYPE_SOFTWARE : PERF_TYPE_TRACEPOINT;
	attr.config = source->filter ? PERF_COUNT_SW_BPF_OUTPUT : switches->core.attr.config;
	attr.sample_type |= PERF_SAMPLE_RAW;
	attr.sample_period = 1;
	attr.disabled = 1;
	attr.watermark = 1;
	attr.wakeup_watermark = source->ring_size / 4;
	fd = sched__open_event(&attr, -1, cpu->cpu);
	err = fd < 0 ? fd : set_source(source, cpu, fd);
	if (!err && source->wakeup_config)
		err = open_wakeups(source, cpu, attr);
	if (err)
		return err;
	if (source->filter)
		return switch_filter__set_output(source->filter, cpu->cpu, cpu->fd);
	return ioctl(cpu->fd, PERF_EVENT_IOC_SET_FILTER, "next_pid != 0") ? -errno : 0;
}

static int open_markers(struct source_events *source, struct source_cpu *cpu,
			struct evsel *switches)
{
	struct perf_event_attr attr = common_attr(switches);

	attr.config = PERF_COUNT_SW_DUMMY;
	attr.context_switch = 1;
	attr.task = source->wakeup_config != 0;
	attr.inherit = switches->core.attr.inherit;
	attr.enable_on_exec = evsel__leader(switches)->core.attr.enable_on_exec;
	attr.disabled = attr.enable_on_exec;

	for (int i = 0; i < perf_thread_map__nr(switches->core.threads); i++) {
		int fd = sched__open_event(&attr, perf_thread_map__pid(switches->core.threads, i),
					   cpu->cpu);

		if (fd == -ESRCH)
			continue;
		if (fd < 0)
			return fd;
		source->markers[source->nr_markers++] = fd;
	}
	cpu->end_marker = source->nr_markers;
	return 0;
}

static int connect_markers(const struct source_events *source, int index)
{
	const struct source_cpu *cpu = &source->cpus[index];

	for (size_t i = index ? cpu[-1].end_marker : 0; i < cpu->end_marker; i++) {
		if (ioctl(source->markers[i], PERF_EVENT_IOC_SET_OUTPUT, cpu->fd))
			return -errno;
	}
	return 0;
}

static void close_markers(struct source_events *source)
{
	while (source->nr_markers)
		close(source->markers[--source->nr_markers]);
}

int source_events__open(struct source_events *source, struct evsel *switches)
{
	struct perf_cpu_map *online = perf_cpu_map__new_online_cpus();
	size_t nr_cpus = perf_cpu_map__nr(online);
	int err;

	source->cpus = calloc(nr_cpus, sizeof(*source->cpus));
	source->markers = calloc(nr_cpus * perf_thread_map__nr(switches->core.threads),
				 sizeof(int));
	err = online && source->cpus && source->markers ? 0 : -ENOMEM;

	while (!err && (size_t)source->nr_cpus < nr_cpus) {
		struct source_cpu *cpu = &source->cpus[source->nr_cpus];

		cpu->cpu = perf_cpu_map__cpu(online, source->nr_cpus++).cpu;
		cpu->fd = -1;
		cpu->wakeup_fd = -1;
		err = open_markers(source, cpu, switches);
	}
	perf_cpu_map__put(online);
	return err;
}

static void close_sources(struct source_events *source)
{
	switch_filter__delete(source->filter);
	source->filter = NULL;
	for (int i = 0; i < source->nr_cpus; i++) {
		struct source_cpu *cpu = &source->cpus[i];

		if (cpu->cursor.page)
			munmap(cpu->cursor.page, page_size + cpu->cursor.size);
		cpu->cursor.page = NULL;
		close_fd(&cpu->fd);
		close_fd(&cpu->wakeup_fd);
	}
}

int source_events__connect(struct source_events *source, struct evsel *switches, bool use_bpf)
{
	int err = use_bpf ? switch_filter__start(&source->filter, switches->core.fd) : 0;

	for (int i = 0; i < source->nr_cpus && !err; i++)
		err = open_source(source, &source->cpus[i], switches) ?: connect_markers(source, i);
	/* While any marker is open, the kernel does more at every switch of every task. */
	if (!err && use_bpf && !source->wakeup_config)
		close_markers(source);
	if (err)
		close_sources(source);
	return err;
}

int source_events__reopen(struct source_events *source, struct evsel *switches, int cpu)
{
	for (int i = 0; i < source->nr_cpus; i++) {
		if (source->cpus[i].cpu == cpu)
			return open_source(source, &source->cpus[i], switches);
	}
	return -EOPNOTSUPP;
}

void source_events__close(struct source_events *source)
{
	close_sources(source);
	close_markers(source);
	free(source->markers);
	free(source->cpus);
}

/* The markers stay on: with only some on, a switch within the target could seem a switch-in. */
void source_events__set_enabled(struct source_events *source, bool enabled)
{
	unsigned long request = enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE;

	switch_filter__set_enabled(source->filter, enabled);
	for (int i = 0; i < source->nr_cpus; i++) {
		ioctl(source->cpus[i].fd, request, 0);
		if (source->wakeup_config)
			ioctl(source->cpus[i].wakeup_fd, request, 0);
	}
}

u64 source_events__nr_lost(const struct source_events *source, int index)
{
	const struct source_cpu *cpu = &source->cpus[index];
	size_t end = min(cpu->end_marker, source->nr_markers);
	u64 total = nr_lost_samples(cpu);

	/* To read a marker may interrupt its thread, so first see if the ring has been full. */
	for (size_t i = index ? cpu[-1].end_marker : 0; total && i < end; i++)
		total += sched__nr_lost(source->markers[i]);
	return total;
}
