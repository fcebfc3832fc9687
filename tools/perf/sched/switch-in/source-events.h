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
struct tap_sample {
	struct perf_event_header	header;
	u32				pid, tid;
	u64				time, id;
	u32				size;
	char				payload[];
};

struct tap_marker {
	struct perf_event_header	header;
	u32				pid, tid;
	u64				time, id;
};

struct tap_cpu {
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
struct switch_tap {
	/* NULL if the source is the tracepoint. */
	struct switch_in_bpf	*filter;
	struct tap_cpu		*cpus;
	int			nr_cpus;
	int			*markers;
	size_t			nr_markers, ring_size;
	/* The tracepoint of wake-ups, if the rings are to have those too. Set it first. */
	u64			wakeup_config;
};

/*
 * @outs is the per-task event, just opened: the first step is quick, so that new
 * threads inherit the markers as well. The second needs the ring size, and may be tried
 * again, the other way. They return 0 or a negative errno; close the tap in any case.
 */
int switch_tap__open(struct switch_tap *tap, struct evsel *outs);
int switch_tap__connect(struct switch_tap *tap, struct evsel *outs, bool use_bpf);
/* For a CPU that has been offline. Its events are then off. */
int switch_tap__reopen(struct switch_tap *tap, struct evsel *outs, int cpu);
void switch_tap__close(struct switch_tap *tap);
void switch_tap__set_enabled(struct switch_tap *tap, bool enabled);
/* Of the source's samples, by the kernel's own count; 0 before Linux 6.0. */
u64 tap_cpu__nr_lost(const struct tap_cpu *cpu);

#endif /* __PERF_SCHED_SWITCH_IN_SOURCE_EVENTS_H */
