/* SPDX-License-Identifier: GPL-2.0 */
/* What the files behind hooks.h share. */
#ifndef __PERF_SCHED_SWITCH_IN_INTERNAL_H
#define __PERF_SCHED_SWITCH_IN_INTERNAL_H

#include "common/toggle-watch.h"
#include "sched/switch-in/hooks.h"
#include "sched/switch-in/picker.h"

struct switch_in {
	struct record_source	records;
	enum switch_in_mode	mode;
	struct record_opts	*opts;
	/* The user gave -m. */
	bool			has_mmap_pages;
	bool			in_memory;
	/* The file's events. The second is NULL without --wakeups. */
	struct evsel		*switches, *wakeups;
	struct source_events	source;
	struct picker		picker;
	struct toggle_watch	toggles;
	/* Who gets the records of the drain that is under way. */
	record_source_fn	*take;
	void			*ctx;
};

void switch_in__drain(struct record_source *records, bool last, record_source_fn *take, void *ctx);
/* Enlarges perf record's own rings, unless -m was given. @switches is the sched_switch event. */
void switch_in__size_rings(struct record_opts *opts, struct evsel *switches, bool in_memory);
/* Sets the size of the source's rings, and may lower that of perf record's. None is mapped yet. */
void switch_in__fit_rings(struct switch_in *switch_in, bool use_bpf);

#endif /* __PERF_SCHED_SWITCH_IN_INTERNAL_H */
