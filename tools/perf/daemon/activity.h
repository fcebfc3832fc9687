/* SPDX-License-Identifier: GPL-2.0 */
/* Tells a recorder that is slow to write from one that will never end. */
#ifndef __PERF_DAEMON_ACTIVITY_H
#define __PERF_DAEMON_ACTIVITY_H

#include <linux/types.h>
#include <stdbool.h>

/* As of the last progress. */
struct activity {
	u64	time, cpu_ticks, written;
};

bool activity__has_ceased(struct activity *activity, int pid, u64 now);

#endif /* __PERF_DAEMON_ACTIVITY_H */
