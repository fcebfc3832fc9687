// SPDX-License-Identifier: GPL-2.0
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/timerfd.h>
#include <unistd.h>
#include "common/clock.h"
#include "common/spawn.h"
#include "snapshot/starvation-guard.h"

static void *guard_thread(void *arg)
{
	struct starvation_guard *guard = arg;
	u64 expirations;

	prctl(PR_SET_NAME, "perf-guard");
	while (!__atomic_load_n(&guard->stop, __ATOMIC_ACQUIRE)) {
		if (read(guard->timer_fd, &expirations, sizeof(expirations)) < 0 ||
		    __atomic_load_n(&guard->stop, __ATOMIC_ACQUIRE))
			continue;
		/* A dump's thread that is started meanwhile must not inherit the priority. */
		sched_setscheduler(guard->tid, SCHED_FIFO | SCHED_RESET_ON_FORK, &guard->raised);
		__atomic_store_n(&guard->is_raised, true, __ATOMIC_RELEASE);
	}
	return NULL;
}

void starvation_guard__start(struct starvation_guard *guard)
{
	struct rlimit limit;

	guard->tid = gettid();
	guard->policy = sched_getscheduler(0);
	sched_getparam(0, &guard->normal);
	guard->raised.sched_priority = sched_get_priority_max(SCHED_FIFO);
	if (!getrlimit(RLIMIT_RTPRIO, &limit) && geteuid() && limit.rlim_cur &&
	    limit.rlim_cur < (rlim_t)guard->raised.sched_priority)
		guard->raised.sched_priority = (int)limit.rlim_cur;

	guard->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	if (guard->timer_fd < 0)
		return;
	if (spawn_thread(&guard->thread, guard_thread, guard)) {
		close(guard->timer_fd);
		return;
	}
	guard->running = true;
	if (pthread_setschedparam(guard->thread, SCHED_FIFO, &guard->raised))
		starvation_guard__stop(guard);
}

void starvation_guard__expect(struct starvation_guard *guard, u64 within_ns)
{
	struct itimerspec timer = { .it_value = timespec__from_ns(within_ns) };

	if (guard->running)
		timerfd_settime(guard->timer_fd, 0, &timer, NULL);
}

void starvation_guard__relax(struct starvation_guard *guard)
{
	if (!__atomic_exchange_n(&guard->is_raised, false, __ATOMIC_ACQUIRE))
		return;
	guard->nr_rescues++;
	/* Keep SCHED_RESET_ON_FORK, since only root may clear it. */
	sched_setscheduler(0, guard->policy | SCHED_RESET_ON_FORK, &guard->normal);
}

void starvation_guard__stop(struct starvation_guard *guard)
{
	if (!guard->running)
		return;
	__atomic_store_n(&guard->stop, true, __ATOMIC_RELEASE);
	starvation_guard__expect(guard, 1);
	pthread_join(guard->thread, NULL);
	close(guard->timer_fd);
	guard->running = false;
	starvation_guard__relax(guard);
}
