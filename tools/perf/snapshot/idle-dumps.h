/* SPDX-License-Identifier: GPL-2.0 */
/* --snapshot-dump=idle: reads the load and tells the dumper when to write. Main thread only. */
#ifndef __PERF_SNAPSHOT_IDLE_DUMPS_H
#define __PERF_SNAPSHOT_IDLE_DUMPS_H

#include "snapshot/dump/dumper.h"
#include "snapshot/trigger/idle.h"

struct idle_dumps {
	/* False without that option. */
	bool			is_open;
	int			stat_fd;
	struct idle_meter	meter;
};

/* Opens /proc/stat. Returns 0 or a negative errno. Without this call, the others do nothing. */
int idle_dumps__open(struct idle_dumps *idle);
void idle_dumps__close(struct idle_dumps *idle);
/* @starved_at is when CPU pressure was last over a trigger's limit. */
void idle_dumps__tick(struct idle_dumps *idle, struct dumper *dumper, u64 starved_at, u64 now);

#endif /* __PERF_SNAPSHOT_IDLE_DUMPS_H */
