/* SPDX-License-Identifier: GPL-2.0 */
/* What the files that read the source share. */
#ifndef __PERF_SCHED_SWITCH_IN_INTERNAL_H
#define __PERF_SCHED_SWITCH_IN_INTERNAL_H

#include <perf/event.h>
#include "sched/switch-in/hooks.h"
#include "sched/switch-in/source-events.h"
#include "util/hashmap.h"
#include "util/sample.h"

#define RECORD_MAX 1024

/* The last switch on a CPU, until the markers have said what it was. */
struct candidate {
	bool			is_pending;
	u32			pid, tid;
	u64			time;
	struct task_switch	change;
	u64			nr_lost;

	/* For wake-ups: how far the ring is scanned, who ran there, and who was last named. */
	u64			scanned;
	int			scanned_tid;
	u32			named_tid;
};

struct switch_in {
	enum switch_in_mode	mode;
	struct record_opts	*opts;
	/* The user gave -m. */
	bool			has_mmap_pages;
	/* The file's events. The second is NULL without --wakeups. */
	struct evsel		*switches, *wakeups;
	struct payload_format	format;
	struct source_events	source;
	struct candidate	*candidates;
	/* Else a marker's tid is not the one that the tracepoint has. */
	bool			sees_real_tids;
	bool			in_memory;
	struct hashmap		members;
	u32			woken_pid_at;
};

union record {
	struct perf_event_header	header;
	struct perf_record_lost		lost;
	struct perf_record_comm		comm;
	struct source_sample		sample;
	struct source_marker		marker;
	u64				words[RECORD_MAX / sizeof(u64)];
};

/* Any of the event's ids will do, but a reader may take the CPU from it. */
struct perf_sample switch_in__origin(const struct evsel *evsel, int cpu, u64 time);
/* @sample has the origin, ids and payload. */
void switch_in__make_sample(const struct evsel *evsel, struct perf_sample sample,
			    union record *record);
void switch_in__parse(const struct switch_in *switch_in, const struct source_sample *sample,
		      struct task_switch *change);

/* From wakeups.c. */
int wakeups__init(struct switch_in *switch_in);
void wakeups__add_first_members(struct switch_in *switch_in);
/* Learns of the threads that have come and gone, from what no reader has had yet. */
void wakeups__scan(struct switch_in *switch_in, int ring);
bool wakeups__pass(struct switch_in *switch_in, int ring, const struct source_sample *sample,
		   switch_in_fn *take, void *ctx);

#endif /* __PERF_SCHED_SWITCH_IN_INTERNAL_H */
