/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_SWITCH_IN_SOURCE_EVENTS_H
#define __PERF_SCHED_SWITCH_IN_SOURCE_EVENTS_H

#include <internal/mmap.h>
#include <linux/perf_event.h>
#include "common/ring.h"
#include "sched/payload.h"

struct evsel;
struct perf_cpu_map;
struct switch_in_bpf;

/* What the source's samples are, up to their payload. */
struct source_sample {
	struct perf_event_header	header;
	u32				pid, tid;
	u64				time, id;
	u32				size;
	char				payload[];
};

struct source_marker {
	struct perf_event_header	header;
	u32				pid, tid;
	u64				time, id;
};

struct source_cpu {
	int			cpu, fd, wakeup_fd;
	u64			wakeup_id;
	/* By the events that ended when the CPU went offline. */
	u64			nr_lost_before;
	/* Its markers follow those of the CPU before it, and end here. */
	size_t			end_marker;
	struct perf_mmap	ring;
	struct ring_cursor	cursor;
};

/*
 * Events of our own, which the file does not have. Each CPU's ring gets a sample for a
 * switch, from BPF or from the tracepoint. The tracepoint's has right behind it a marker
 * for each side that is in the target. Markers are per-task events, so the kernel
 * itself says who is in the target, exactly as it does for the switch-outs.
 */
struct source_events {
	/* NULL if the source is the tracepoint. */
	struct switch_in_bpf	*filter;
	struct source_cpu		*cpus;
	int			nr_cpus;
	int			*markers;
	size_t			nr_markers, ring_size;
	/* The tracepoint of wake-ups, if the rings are to have those too. Set it first. */
	u64			wakeup_config;
};

/*
 * @switches is the per-task event, just opened: the first step is quick, so that new
 * threads inherit the markers as well. The second needs the ring size, and may be tried
 * again, the other way. They return 0 or a negative errno; close the source in any case.
 */
int source_events__open(struct source_events *source, struct evsel *switches);
int source_events__connect(struct source_events *source, struct evsel *switches, bool use_bpf);
/* For a CPU that has been offline. Its events are then off. */
int source_events__reopen(struct source_events *source, struct evsel *switches, int cpu);
void source_events__close(struct source_events *source);
void source_events__set_enabled(struct source_events *source, bool enabled);
/* Of the source's samples, by the kernel's own count; 0 before Linux 6.0. */
u64 source_cpu__nr_lost(const struct source_cpu *cpu);

#endif /* __PERF_SCHED_SWITCH_IN_SOURCE_EVENTS_H */
