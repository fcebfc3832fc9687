/* SPDX-License-Identifier: GPL-2.0 */
/* Opens and reads the perf events that a source has for itself, outside perf record's list. */
#ifndef __PERF_SCHED_CPU_EVENT_H
#define __PERF_SCHED_CPU_EVENT_H

#include <errno.h>
#include <linux/perf_event.h>
#include "perf-sys.h"
#include "util/rlimit.h"

/* Returns a descriptor or a negative errno. */
static inline int sched__open_event(struct perf_event_attr *attr, int tid, int cpu)
{
	enum rlimit_action raised = NO_CHANGE;
	int fd;

	do {
		fd = sys_perf_event_open(attr, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
	} while (fd < 0 && errno == EMFILE && rlimit__increase_nofile(&raised));
	return fd < 0 ? -errno : fd;
}

/* How many records the event has dropped; 0 unless its read format is PERF_FORMAT_LOST. */
static inline u64 sched__nr_lost(int fd)
{
	u64 count_and_lost[2] = {};

	return read(fd, count_and_lost, sizeof(count_and_lost)) < 0 ? 0 : count_and_lost[1];
}

#endif /* __PERF_SCHED_CPU_EVENT_H */
