/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel events that the switch-ins come from. The file never has them. Each CPU has a ring,
 * which gets a sample for a switch: from the BPF program, or else from the tracepoint for the
 * whole CPU. With --wakeups it also gets every sched_waking.
 *
 * Markers are per-task dummy events, which are inherited like the target's own. Right after a
 * switch they write a PERF_RECORD_SWITCH for each side that is in the target. So the kernel itself
 * says who is in the target, exactly as it does for the switch-outs. BPF needs no markers, unless
 * wake-ups are wanted.
 */
#ifndef __PERF_SCHED_SWITCH_IN_SOURCE_EVENTS_H
#define __PERF_SCHED_SWITCH_IN_SOURCE_EVENTS_H

#include "common/ring.h"

struct evsel;

struct source_sample {
	struct perf_event_header	header;
	u32				pid, tid;
	u64				time, id;
	u32				size;
	char				payload[];
};

/* The end of every other record in the rings. */
struct source_id {
	u32	pid, tid;
	u64	time, id;
};

struct source_cpu {
	int			cpu, fd, wakeup_fd;
	/* Tells the samples of wake-ups from those of switches. */
	u64			wakeup_id;
	/* What was lost by the events that ended when the CPU went offline. */
	u64			nr_lost_before;
	/* Its descriptors in @markers follow those of the CPU before it, and end here. */
	size_t			end_marker;
	struct ring_cursor	cursor;
};

struct source_events {
	/* NULL if the switches come from the tracepoint. */
	struct sched_bpf	*filter;
	struct source_cpu	*cpus;
	int			nr_cpus;
	int			*markers;
	size_t			nr_markers, ring_size;
	/* The id of the tracepoint sched_waking, or 0 for no wake-ups. Set it first. */
	u64			wakeup_config;
};

/*
 * @switches is the file's per-task event, just opened. The first step opens only the markers and
 * is quick, so that new threads inherit those too. The second needs the ring size, and after a
 * failure may be tried without BPF. They return 0 or a negative errno; close @source in any case.
 */
int source_events__open(struct source_events *source, struct evsel *switches);
int source_events__connect(struct source_events *source, struct evsel *switches, bool use_bpf);
/* For a CPU that has been offline. Its new events are disabled. */
int source_events__reopen(struct source_events *source, struct evsel *switches, int cpu);
void source_events__close(struct source_events *source);
void source_events__set_enabled(struct source_events *source, bool enabled);
/* How many records a ring has lost, markers too, as LOST records count. 0 before Linux 6.0. */
u64 source_events__nr_lost(const struct source_events *source, int index);

#endif /* __PERF_SCHED_SWITCH_IN_SOURCE_EVENTS_H */
