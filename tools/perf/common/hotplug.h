/* SPDX-License-Identifier: GPL-2.0 */
/* Tells whether a CPU has been offline, which ends the events that are bound to it. */
#ifndef __PERF_COMMON_HOTPLUG_H
#define __PERF_COMMON_HOTPLUG_H

#include <api/fs/fs.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

/* Returns a descriptor of sysfs's folder of CPUs, or -1. */
static inline int hotplug__open_cpus(void)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/devices/system/cpu", sysfs__mountpoint() ?: "/sys");
	return open(path, O_PATH | O_CLOEXEC);
}

/*
 * Returns 0 while the CPU is offline, and a new number each time that it comes online, also
 * after a suspend. The number is the inode of a folder that the kernel makes anew each time.
 * Reading one of the CPU's events would tell as much, but would wake the CPU.
 */
static inline ino_t hotplug__generation(int cpus_fd, int cpu)
{
	char path[32];
	struct stat st;

	snprintf(path, sizeof(path), "cpu%d/topology", cpu);
	return fstatat(cpus_fd, path, &st, 0) ? 0 : st.st_ino;
}

#endif /* __PERF_COMMON_HOTPLUG_H */
