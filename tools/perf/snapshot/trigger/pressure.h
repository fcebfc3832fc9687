/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_TRIGGER_PRESSURE_H
#define __PERF_SNAPSHOT_TRIGGER_PRESSURE_H

#include "common/loop.h"
#include "snapshot/trigger/values.h"

/* One of the kernel's pressure-stall triggers. Its descriptor signals EPOLLPRI. */
struct pressure_trigger {
	struct watch		watch;
	struct pressure_limit	limit;
	/* In microseconds, as the kernel has them. */
	u32			window, threshold;
	u64			last_total;
};

/* Prints what goes wrong. Close it whatever this returns. */
int pressure_trigger__open(struct pressure_trigger *trigger, const struct pressure_limit *limit);
/* Call when it has signalled. False if there was no such stall. */
bool pressure_trigger__confirm(struct pressure_trigger *trigger);

#endif /* __PERF_SNAPSHOT_TRIGGER_PRESSURE_H */
