// SPDX-License-Identifier: GPL-2.0
/*
 * Beside a program with a thousand running threads, the collector thread's fair share of
 * the CPUs is too small to store their batches. A higher priority gives it enough, but it
 * may still wait half a second for its turn, and the shared memory has to last that long.
 */
#include <linux/kernel.h>
#include <sys/resource.h>
#include <unistd.h>
#include "common/memcg.h"
#include "stat/batch/record/backlog.h"
#include "stat/batch/record/ring.h"

#define BEST_NICE	(-20)
#define MAX_DEFAULT	(256ULL << 20)

/* Not real-time: that would preempt the program even while other CPUs are idle. */
void batch_backlog__raise_priority(void)
{
	int now = getpriority(PRIO_PROCESS, 0), nice = BEST_NICE;

	while (nice < now && setpriority(PRIO_PROCESS, 0, nice))
		nice++;
}

/* The program maps the buffer, is charged for its pages, and may lock all that it maps. */
static u64 memory_of_program(void)
{
	u64 room = (u64)sysconf(_SC_PHYS_PAGES) * getpagesize();
	struct rlimit limit;

	room = min_t(u64, room, SIZE_MAX);
	if (!getrlimit(RLIMIT_AS, &limit))
		room = min_t(u64, room, limit.rlim_cur);
	/* A lower one is a system's default, and not meant for a whole program. */
	if (!getrlimit(RLIMIT_MEMLOCK, &limit) && limit.rlim_cur > BATCH_RING_LAP)
		room = min_t(u64, room, limit.rlim_cur);
	return min_t(u64, room, memcg__room());
}

u64 batch_backlog__default_buffer(void)
{
	u64 size = min_t(u64, memory_of_program() / 32, MAX_DEFAULT);

	return max_t(u64, size, BATCH_RING_LAP);
}
