/* SPDX-License-Identifier: GPL-2.0 */
/* What an export says about its recording: when that was made, and what took it if a snapshot. */
#ifndef __PERF_EXPORT_ORIGIN_H
#define __PERF_EXPORT_ORIGIN_H

#include "common/snapshot-header.h"

struct export_origin {
	bool			is_snapshot;
	struct snapshot_header	snapshot;
	/* A moment by the samples' clock, and its time of day in nanoseconds since 1970, or 0. */
	u64			time, time_of_day;
	/* How many records the recorder has lost. */
	u64			nr_lost;
};

/* @time is any moment of the recording. */
static inline struct export_origin export_origin__of(const struct perf_env *env, u64 time)
{
	struct export_origin origin = { .time = time };

	origin.time_of_day = perf_env__wall_time(env, time);
	origin.is_snapshot = snapshot_header__read(&origin.snapshot, env);
	return origin;
}

/* Of a moment by the samples' clock; or 0 if the recording cannot tell. */
static inline u64 export_origin__time_of_day(const struct export_origin *origin, u64 time)
{
	return origin->time_of_day ? origin->time_of_day + (time - origin->time) : 0;
}

#endif /* __PERF_EXPORT_ORIGIN_H */
