/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf record --switch-in and --wakeups. A per-task sched_switch event sees its target leave a
 * CPU, but not come back. This adds the switches to the target, and its wake-ups, to the file.
 */
#ifndef __PERF_SCHED_SWITCH_IN_HOOKS_H
#define __PERF_SCHED_SWITCH_IN_HOOKS_H

#include "sched/source.h"
#include "sched/switch-in/options.h"

/*
 * Adds the file's events to @evlist. If there are no switch-ins to record, it leaves *@source as it
 * is. Returns 0, or a negative errno after a message.
 */
int switch_in__new(struct record_source **source, const struct switch_in_opts *asked,
		   struct record_opts *opts, struct evlist *evlist);

#endif /* __PERF_SCHED_SWITCH_IN_HOOKS_H */
