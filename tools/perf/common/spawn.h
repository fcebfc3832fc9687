/* SPDX-License-Identifier: GPL-2.0 */
/* Starts helper threads, and sets up the locks that they share with the main thread. */
#ifndef __PERF_COMMON_SPAWN_H
#define __PERF_COMMON_SPAWN_H

#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>

/* Starts a thread that leaves all signals to the main one. Returns 0 or a negative errno. */
static inline int spawn_thread(pthread_t *thread, void *(*fn)(void *), void *arg)
{
	sigset_t all, old;
	int err;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	err = pthread_create(thread, NULL, fn, arg);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	return -err;
}

/*
 * Beside a program with a thousand running threads, a fair share of the CPUs is too small to store
 * what they do. This gives the calling thread the best nice value that it may have. A real-time
 * priority would preempt the program even while other CPUs are idle.
 */
static inline void raise_priority(void)
{
	int now = getpriority(PRIO_PROCESS, 0), nice = PRIO_MIN;

	while (nice < now && setpriority(PRIO_PROCESS, 0, nice))
		nice++;
}

/* A mutex with priority inheritance, for when a starved thread may hold it. */
static inline void mutex__init_inheriting(pthread_mutex_t *lock)
{
	pthread_mutexattr_t attr;

	pthread_mutexattr_init(&attr);
	pthread_mutexattr_setprotocol(&attr, PTHREAD_PRIO_INHERIT);
	pthread_mutex_init(lock, &attr);
	pthread_mutexattr_destroy(&attr);
}

#endif /* __PERF_COMMON_SPAWN_H */
