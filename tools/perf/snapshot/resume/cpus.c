// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/netlink.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>
#include "common/clock.h"
#include "common/hotplug.h"
#include "snapshot/resume/cpus.h"
#include "util/cpumap.h"

#define KERNEL_UEVENTS		1
#define UEVENTS_AT_ONCE		64
#define CHECK_INTERVAL		NSEC_PER_SEC
/* A smaller difference is only the time between reading two clocks. */
#define SHORTEST_SUSPEND	NSEC_PER_MSEC

int cpu_watch__init(struct cpu_watch *cpus)
{
	cpus->uevents.fd = -1;
	cpus->sysfs_fd = hotplug__open_cpus();
	cpus->generations = calloc(cpu__max_cpu().cpu, sizeof(*cpus->generations));
	if (!cpus->generations)
		return -ENOMEM;
	cpus->nr = cpu__max_cpu().cpu;
	for (int cpu = 0; cpu < cpus->nr; cpu++)
		cpu_watch__refresh(cpus, cpu);
	return 0;
}

void cpu_watch__exit(struct cpu_watch *cpus)
{
	if (cpus->uevents.fd >= 0)
		close(cpus->uevents.fd);
	if (cpus->sysfs_fd >= 0)
		close(cpus->sysfs_fd);
	free(cpus->generations);
}

/* A uevent starts with ACTION@PATH. It is only a hint: sysfs has the truth. */
static void on_uevent(struct watch *watch, u32 events __maybe_unused)
{
	struct cpu_watch *cpus = container_of(watch, struct cpu_watch, uevents);
	bool is_of_a_cpu = false;

	for (int i = 0; i < UEVENTS_AT_ONCE; i++) {
		char text[64] = "";

		if (recv(watch->fd, text, sizeof(text) - 1, 0) < 0 && errno != ENOBUFS)
			break;
		/* With no text, the socket has overflowed. */
		is_of_a_cpu |= !*text || strstr(text, "line@/devices/system/cpu/");
	}
	if (is_of_a_cpu)
		cpus->notify(cpus);
}

/* Where uevents cannot be had, the ticks find every change, only later. */
void cpu_watch__start(struct cpu_watch *cpus, struct loop *loop)
{
	const struct sockaddr_nl address = { .nl_family = AF_NETLINK, .nl_groups = KERNEL_UEVENTS };
	int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC,
			NETLINK_KOBJECT_UEVENT);

	cpus->uevents = (struct watch){ fd, on_uevent };
	if (fd >= 0 && !bind(fd, (const void *)&address, sizeof(address)))
		loop__add(loop, &cpus->uevents, EPOLLIN);
}

static bool has_been_suspended(struct cpu_watch *cpus, u64 now)
{
	u64 before = cpus->time_suspended;

	cpus->time_suspended = clock__ns(CLOCK_BOOTTIME) - now;
	return cpus->time_suspended > before + SHORTEST_SUSPEND;
}

static bool next_has_changed(struct cpu_watch *cpus, u64 now)
{
	int cpu = cpus->next;

	if (now < cpus->next_check)
		return false;
	cpus->next_check = now + CHECK_INTERVAL;
	/* Go round the present CPUs only. The possible ones may be many more. */
	cpus->next = (cpu + 1) % min_t(int, cpus->nr, cpu__max_present_cpu().cpu);
	return hotplug__generation(cpus->sysfs_fd, cpu) != cpus->generations[cpu];
}

void cpu_watch__tick(struct cpu_watch *cpus)
{
	u64 now = clock__ns(CLOCK_MONOTONIC);

	if (has_been_suspended(cpus, now) || next_has_changed(cpus, now))
		cpus->notify(cpus);
}

bool cpu_watch__refresh(struct cpu_watch *cpus, int cpu)
{
	ino_t before = cpus->generations[cpu];

	cpus->generations[cpu] = hotplug__generation(cpus->sysfs_fd, cpu);
	return cpus->generations[cpu] != before;
}
