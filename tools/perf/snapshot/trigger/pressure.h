/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One --snapshot-on-pressure: a trigger of the kernel's pressure stall information, which its
 * Documentation/accounting/psi.rst describes. Main thread only.
 */
#ifndef __PERF_SNAPSHOT_TRIGGER_PRESSURE_H
#define __PERF_SNAPSHOT_TRIGGER_PRESSURE_H

#include "common/loop.h"
#include "snapshot/trigger/values.h"

struct pressure_trigger {
	/* Its descriptor signals EPOLLPRI. */
	struct watch		watch;
	struct pressure_limit	limit;
	/* In microseconds, as the kernel has them. */
	u32			window, threshold;
	/* The stall time since boot, as of the last signal. */
	u64			last_total;
};

/* Prints what goes wrong. The caller closes the descriptor, if it is not -1, either way. */
int pressure_trigger__open(struct pressure_trigger *trigger, const struct pressure_limit *limit);
/* Call when it has signalled. False if there was no such stall. */
bool pressure_trigger__confirm(struct pressure_trigger *trigger);

#endif /* __PERF_SNAPSHOT_TRIGGER_PRESSURE_H */
