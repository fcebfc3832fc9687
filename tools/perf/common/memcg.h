/* SPDX-License-Identifier: GPL-2.0 */
/* How much memory this process's cgroup has left. */
#ifndef __PERF_COMMON_MEMCG_H
#define __PERF_COMMON_MEMCG_H

#include <linux/types.h>

/*
 * The bytes that this process can still allocate before its memory cgroup, or one
 * above it, is at its limit with nothing to reclaim. Huge if there is no limit. Files on
 * tmpfs are taken to shrink by @freed_soon.
 */
u64 memcg__room(u64 freed_soon);

#endif /* __PERF_COMMON_MEMCG_H */
