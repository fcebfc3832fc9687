/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_PROCFS_H
#define __PERF_SNAPSHOT_PROCFS_H

#include <linux/types.h>
#include <stdbool.h>

struct feed;
struct machine;

void procfs__look_up(struct feed *feed, struct machine *machine, bool data_maps,
		     u32 pid, u32 tid, u64 time);
bool procfs__is_alive(u32 tid);

#endif /* __PERF_SNAPSHOT_PROCFS_H */
