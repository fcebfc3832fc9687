/* SPDX-License-Identifier: GPL-2.0 */
/* For util/evlist.c: lets events that are not in an evlist go on and off with those that are. */
#ifndef __PERF_SCHED_SWITCH_IN_TOGGLE_H
#define __PERF_SCHED_SWITCH_IN_TOGGLE_H

#include "util/evlist.h"

/* Call after any of its events has been enabled or disabled. */
static inline void evlist__notify_toggled(struct evlist *evlist)
{
	if (evlist->toggled)
		evlist->toggled(evlist->toggled_arg);
}

#endif /* __PERF_SCHED_SWITCH_IN_TOGGLE_H */
