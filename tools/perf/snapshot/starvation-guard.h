/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gets the main thread a CPU when busy tasks, real-time ones too, keep it from running.
 *
 * A recorder that was always real-time would preempt the tasks that it is meant to watch. So a
 * real-time thread sleeps on a timer that the main thread keeps putting off. It runs only when
 * the main thread is overdue, and raises that thread's priority for one pass of its loop.
 */
#ifndef __PERF_SNAPSHOT_STARVATION_GUARD_H
#define __PERF_SNAPSHOT_STARVATION_GUARD_H

#include <linux/types.h>
#include <pthread.h>
#include <sched.h>
#include <sys/types.h>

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

/* Call all of these from the thread to be guarded. */
void starvation_guard__start(struct starvation_guard *guard);
/* The caller promises to call again within that time, and is raised if it does not. */
void starvation_guard__expect(struct starvation_guard *guard, u64 within_ns);
/* Goes back to normal priority. Call it when the work is done: the next turn may be far off. */
void starvation_guard__relax(struct starvation_guard *guard);
void starvation_guard__stop(struct starvation_guard *guard);

#endif /* __PERF_SNAPSHOT_STARVATION_GUARD_H */
