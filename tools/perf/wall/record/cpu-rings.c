// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <internal/lib.h>
#include <linux/time64.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>
#include "common/compat.h"
#include "common/hotplug.h"
#include "sched/cpu-event.h"
#include "util/evsel.h"
#include "util/perf_regs.h"
#include "perf_regs.h"
#include "wall/alloc.h"
#include "wall/record/cpu-rings.h"

#define TASK_RING	(512UL << 10)
#define SAMPLES_OF_PERIOD 4
/* It must hold the largest stack. */
#define LEAST_RING	(128UL << 10)

static struct perf_event_attr output_attr(void)
{
	return (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_BPF_OUTPUT,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_RAW,
		.sample_period = 1, .sample_id_all = 1,
		.use_clockid = 1, .clockid = CLOCK_MONOTONIC,
	};
}

static void make_attrs(struct cpu_rings *rings, const struct perf_event_attr *clock,
		       bool with_build_ids)
{
	struct perf_event_attr stacks = output_attr(), *tasks = &rings->tasks;

	stacks.sample_type |= PERF_SAMPLE_CALLCHAIN;
	stacks.read_format = clock->read_format & PERF_FORMAT_LOST;
	stacks.watermark = 1;
	if (rings->program->config.copies_stacks) {
		stacks.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		stacks.sample_regs_user = PERF_REGS_MASK;
		stacks.exclude_callchain_user = 1;
	}
	rings->stacks = wall__or_exit(evsel__new(&stacks));

	*tasks = output_attr();
	tasks->wakeup_events = 1;
	tasks->task = 1;
	tasks->comm = 1;
	tasks->comm_exec = 1;
	tasks->mmap = 1;
	tasks->mmap2 = 1;
	tasks->build_id = with_build_ids;

	rings->clock = (struct perf_event_attr){
		.size = sizeof(*clock), .type = clock->type, .config = clock->config,
		.sample_period = clock->freq ? NSEC_PER_SEC / clock->sample_freq :
					       clock->sample_period,
		.exclude_idle = 1,
	};
}

static int map_ring(struct cpu_rings *rings, struct cpu_events *cpu, int ring, int fd)
{
	struct epoll_event wanted = { .events = EPOLLIN };
	size_t size = rings->sizes[ring];
	void *page = mmap(NULL, page_size + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (page == MAP_FAILED)
		return -errno;
	cpu->rings[ring] = (struct ring_cursor){ page, page + page_size, size, 0, 0 };
	return epoll_ctl(rings->epoll_fd, EPOLL_CTL_ADD, fd, &wanted) ? -errno : 0;
}

static int open_output(struct cpu_rings *rings, int number, int output)
{
	const u32 sizes[] = SCHED_STACK_SIZES;
	struct cpu_events *cpu = &rings->cpus[number];
	struct perf_event_attr attr = output == SCHED_BELL ? rings->tasks :
							     rings->stacks->core.attr;
	u32 key = number * SCHED_NR_OUTPUTS + output;
	int fd, err;

	if (attr.watermark)
		attr.wakeup_watermark = rings->sizes[RING__STACKS] / 4;
	if (attr.sample_regs_user)
		attr.sample_stack_user = sizes[output];
	fd = sched__open_event(&attr, -1, number);
	if (fd < 0)
		return fd;
	cpu->fds[output] = fd;
	if (!output || output == SCHED_BELL)
		err = map_ring(rings, cpu, output ? RING__TASKS : RING__STACKS, fd);
	else
		err = ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, cpu->fds[0]) ? -errno : 0;
	return err ?: bpf_map_update_elem(bpf_map__fd(rings->program->bpf->maps.outputs), &key, &fd,
					  BPF_ANY);
}

static void set_clock(const struct cpu_events *cpu, bool on)
{
	if (cpu->clock)
		ioctl(cpu->clock_fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

static int open_clock(struct cpu_rings *rings, int number)
{
	const struct sched_bpf *bpf = rings->program->bpf;
	struct cpu_events *cpu = &rings->cpus[number];

	cpu->period = rings->clock.sample_period;
	cpu->clock_fd = sched__open_event(&rings->clock, -1, number);
	if (cpu->clock_fd < 0)
		return cpu->clock_fd;
	/* The link takes over the descriptor. */
	cpu->clock = bpf_program__attach_perf_event(bpf->progs.on_clock, cpu->clock_fd);
	if (!cpu->clock) {
		close(cpu->clock_fd);
		return -EINVAL;
	}
	set_clock(cpu, bpf->bss->is_on);
	return 0;
}

static void close_cpu(struct cpu_events *cpu)
{
	bpf_link__destroy(cpu->clock);
	for (int ring = 0; ring < NR_CPU_RINGS; ring++) {
		if (cpu->rings[ring].page)
			munmap(cpu->rings[ring].page, page_size + cpu->rings[ring].size);
	}
	for (int i = 0; i < SCHED_NR_OUTPUTS; i++) {
		if (cpu->fds[i] > 0)
			close(cpu->fds[i]);
	}
	*cpu = (struct cpu_events){};
}

static int open_cpu(struct cpu_rings *rings, int number, ino_t generation)
{
	struct cpu_events *cpu = &rings->cpus[number];
	int err = 0;

	close_cpu(cpu);
	for (int i = 0; i < SCHED_NR_OUTPUTS && !err; i++) {
		if (!i || i == SCHED_BELL || rings->program->config.copies_stacks)
			err = open_output(rings, number, i);
	}
	err = err ?: open_clock(rings, number);
	if (err)
		close_cpu(cpu);
	else
		cpu->generation = generation;
	return err;
}

static int open_cpus(struct cpu_rings *rings)
{
	for (int i = 0; i < rings->program->nr_cpus; i++) {
		int err = open_cpu(rings, i, hotplug__generation(rings->sysfs_fd, i));

		/* That one is offline. */
		if (err && err != -ENODEV)
			return err;
	}
	return 0;
}

int cpu_rings__open(struct cpu_rings *rings, struct program *program,
		    const struct perf_event_attr *clock, bool with_build_ids)
{
	size_t *sizes = rings->sizes;
	int err;

	*rings = (struct cpu_rings){
		.program = program, .sizes = { 2 * program->config.ring_size, TASK_RING },
		.cpus = wall__or_exit(calloc(program->nr_cpus, sizeof(*rings->cpus))),
		.sysfs_fd = hotplug__open_cpus(), .epoll_fd = epoll_create1(EPOLL_CLOEXEC),
	};
	if (rings->epoll_fd < 0)
		return -errno;
	make_attrs(rings, clock, with_build_ids);
	/* The kernel does not tell how much locked memory the user has left. */
	while ((err = open_cpus(rings)) == -EPERM && sizes[RING__STACKS] > LEAST_RING) {
		for (int i = 0; i < program->nr_cpus; i++)
			close_cpu(&rings->cpus[i]);
		sizes[RING__STACKS] /= 2;
		sizes[RING__TASKS] = min(sizes[RING__TASKS], sizes[RING__STACKS] / 2);
	}
	return err;
}

bool cpu_rings__reopen(struct cpu_rings *rings)
{
	bool has_any = false;

	for (int i = 0; i < rings->program->nr_cpus; i++) {
		ino_t generation = hotplug__generation(rings->sysfs_fd, i);

		if (generation && generation != rings->cpus[i].generation)
			has_any |= !open_cpu(rings, i, generation);
	}
	return has_any;
}

void cpu_rings__set_clocks(struct cpu_rings *rings, bool on)
{
	for (int i = 0; i < rings->program->nr_cpus; i++)
		set_clock(&rings->cpus[i], on);
}

void cpu_rings__shake_clocks(struct cpu_rings *rings)
{
	u64 usual = rings->clock.sample_period;

	for (int i = 0; i < rings->program->nr_cpus; i++) {
		struct cpu_events *cpu = &rings->cpus[i];

		if (cpu->nr_samples < SAMPLES_OF_PERIOD)
			continue;
		cpu->nr_samples = 0;
		cpu->period = usual - usual / 4 + (u64)(drand48() * (double)usual / 2);
		ioctl(cpu->clock_fd, PERF_EVENT_IOC_PERIOD, &cpu->period);
	}
}

u64 cpu_rings__take_losses(struct cpu_rings *rings, int number)
{
	struct cpu_events *cpu = &rings->cpus[number];
	u64 total = 0, told = cpu->nr_told;

	for (int i = 0; i < SCHED_NR_STACK_SIZES; i++)
		total += cpu->fds[i] > 0 ? sched__nr_lost(cpu->fds[i]) : 0;
	total = max(total, cpu->nr_reported);
	cpu->nr_told = max(told, total);
	return cpu->nr_told - told;
}

void cpu_rings__close(struct cpu_rings *rings)
{
	if (!rings->program)
		return;
	for (int i = 0; i < rings->program->nr_cpus; i++)
		close_cpu(&rings->cpus[i]);
	free(rings->cpus);
	if (rings->stacks)
		evsel__put(rings->stacks);
	close(rings->epoll_fd);
	close(rings->sysfs_fd);
}
