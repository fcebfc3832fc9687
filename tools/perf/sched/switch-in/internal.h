/* SPDX-License-Identifier: GPL-2.0 */
/* The state that switch-in.c sets up and drain.c works with. */
#ifndef __PERF_SCHED_SWITCH_IN_INTERNAL_H
#define __PERF_SCHED_SWITCH_IN_INTERNAL_H

#include "sched/switch-in/hooks.h"
#include "sched/switch-in/picker.h"

struct switch_in {
	enum switch_in_mode	mode;
	struct record_opts	*opts;
	/* The user gave -m. */
	bool			has_mmap_pages;
	bool			in_memory;
	/* The file's events. The second is NULL without --wakeups. */
	struct evsel		*switches, *wakeups;
	struct source_events	source;
	struct picker		picker;
};

#endif /* __PERF_SCHED_SWITCH_IN_INTERNAL_H */
