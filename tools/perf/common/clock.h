/* SPDX-License-Identifier: GPL-2.0 */
/* Times as nanoseconds in a u64. */
#ifndef __PERF_COMMON_CLOCK_H
#define __PERF_COMMON_CLOCK_H

#include <linux/time64.h>
#include <linux/types.h>
#include <time.h>

/* A deadline that does not come. */
#define NEVER ((u64)-1)

static inline u64 timespec__ns(const struct timespec *time)
{
	return (u64)time->tv_sec * NSEC_PER_SEC + time->tv_nsec;
}

static inline struct timespec timespec__from_ns(u64 ns)
{
	return (struct timespec){
		.tv_sec = (time_t)(ns / NSEC_PER_SEC),
		.tv_nsec = (long)(ns % NSEC_PER_SEC),
	};
}

static inline u64 clock__ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return timespec__ns(&now);
}

#endif /* __PERF_COMMON_CLOCK_H */
