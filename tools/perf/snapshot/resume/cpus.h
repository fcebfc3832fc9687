/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Notices CPUs that go offline or come online, for the main thread.
 *
 * The kernel announces hotplug with a uevent. It announces nothing when a suspend takes
 * all CPUs but one offline. The clocks tell of that; for a suspend that was aborted, one
 * CPU is also checked every second, in turn.
 */
#ifndef __PERF_SNAPSHOT_CPUS_H
#define __PERF_SNAPSHOT_CPUS_H

#include <sys/types.h>
#include "common/loop.h"

struct cpu_watch {
	/* Called when some CPU may have changed. Set it before cpu_watch__start(). */
	void		(*notify)(struct cpu_watch *cpus);
	struct watch	uevents;
	int		sysfs_fd;
	/* hotplug__generation() of each possible CPU, as last refreshed. 0 means offline. */
	ino_t		*generations;
	int		nr, next;
	/* By CLOCK_MONOTONIC; and how far CLOCK_BOOTTIME was ahead of that at the last tick. */
	u64		next_check, time_suspended;
};

/* Call it before the events are opened, so that no change goes unseen. Returns 0 or -ENOMEM. */
int cpu_watch__init(struct cpu_watch *cpus);
void cpu_watch__start(struct cpu_watch *cpus, struct loop *loop);
void cpu_watch__exit(struct cpu_watch *cpus);

void cpu_watch__tick(struct cpu_watch *cpus);
/* True if the CPU has gone, has come, or both, since the last call. */
bool cpu_watch__refresh(struct cpu_watch *cpus, int cpu);

static inline bool cpu_watch__is_there(const struct cpu_watch *cpus, int cpu)
{
	return cpus->generations[cpu];
}

#endif /* __PERF_SNAPSHOT_CPUS_H */
