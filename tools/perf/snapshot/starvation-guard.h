/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_STARVATION_GUARD_H
#define __PERF_SNAPSHOT_STARVATION_GUARD_H

#include <linux/types.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <sys/types.h>

/* Gets the recorder's thread a CPU when hogs, real-time ones too, keep it from running. */
struct starvation_guard {
	/* False without the right to real-time priority. */
	bool			running;
	pthread_t		thread;
	int			timer_fd;
	pid_t			tid;
	int			policy;
	struct sched_param	normal, raised;
	bool			is_raised, stop;
	u64			nr_rescues;
};

void starvation_guard__start(struct starvation_guard *guard);
void starvation_guard__expect(struct starvation_guard *guard, u64 within_ns);
void starvation_guard__relax(struct starvation_guard *guard);
void starvation_guard__stop(struct starvation_guard *guard);

#endif /* __PERF_SNAPSHOT_STARVATION_GUARD_H */
