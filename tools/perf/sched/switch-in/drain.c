// SPDX-License-Identifier: GPL-2.0
/*
 * Makes samples of the target's own sched_switch event out of the switches to it.
 * They must be of that one event, as perf sched keeps each event's times apart.
 */
#include <internal/xyarray.h>
#include <string.h>
#include "common/clock.h"
#include "sched/switch-in/members.h"
#include "sched/switch-in/internal.h"
#include "util/branch.h"
#include "util/event.h"
#include "util/evsel.h"
#include "util/synthetic-events.h"

/* A marker is written within microseconds of its switch, unless a VM's host steps in. */
#define MAX_MARKER_DELAY (10ULL * NSEC_PER_MSEC)

struct perf_sample switch_in__origin(const struct evsel *evsel, int cpu, u64 time)
{
	const struct perf_evsel *switches = &evsel->core;
	int index = perf_cpu_map__idx(switches->cpus, (struct perf_cpu){ cpu });
	const struct perf_sample_id *sid = NULL;

	if (switches->sample_id)
		sid = xyarray__entry(switches->sample_id, max(index, 0), 0);
	return (struct perf_sample){
		.id = sid ? sid->id : 0, .stream_id = sid ? sid->id : 0, .cpu = cpu, .time = time,
	};
}

/* The stack, registers and address at that moment were the other task's, so it has none. */
void switch_in__make_sample(const struct evsel *evsel, struct perf_sample sample,
			    union record *record)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	struct branch_stack no_branches = {};
	struct ip_callchain no_frames = {};

	sample.period = 1;
	sample.callchain = &no_frames;
	sample.branch_stack = &no_branches;
	sample.data_src = PERF_MEM_DATA_SRC_NONE;
	record->header = (struct perf_event_header){
		.type = PERF_RECORD_SAMPLE, .misc = PERF_RECORD_MISC_KERNEL,
		.size = perf_event__sample_event_size(&sample, attr->sample_type, 0),
	};
	perf_event__synthesize_sample((void *)record, attr->sample_type, 0, &sample);
}

static bool pass_switch(const struct switch_in *switch_in, int ring, switch_in_fn *take, void *ctx)
{
	const struct candidate *from = &switch_in->candidates[ring];
	struct perf_sample sample = switch_in__origin(switch_in->switches,
						      switch_in->source.cpus[ring].cpu, from->time);
	union record record;
	char payload[PAYLOAD_MAX];

	payload__make(&switch_in->format, &from->change, payload);
	sample.pid = from->pid;
	sample.tid = from->tid;
	sample.raw_data = payload;
	sample.raw_size = switch_in->format.size;
	switch_in__make_sample(switch_in->switches, sample, &record);
	return take(ctx, ring, (void *)&record);
}

static bool pass_lost(struct switch_in *switch_in, int ring, u64 nr, u64 time, switch_in_fn *take,
		      void *ctx)
{
	struct perf_sample sample = switch_in__origin(switch_in->switches,
						      switch_in->source.cpus[ring].cpu, time);
	union record record = {
		.lost = { .header.type = PERF_RECORD_LOST, .id = sample.id, .lost = nr },
	};

	sample.pid = -1;
	sample.tid = -1;
	record.header.size = sizeof(record.lost) +
		perf_event__synthesize_id_sample((void *)(&record.lost + 1),
						 switch_in->switches->core.attr.sample_type, &sample);
	if (!take(ctx, ring, (void *)&record))
		return false;
	switch_in->candidates[ring].nr_lost += nr;
	return true;
}

void switch_in__parse(const struct switch_in *switch_in, const struct source_sample *sample,
		      struct task_switch *change)
{
	if (switch_in->source.filter)
		memcpy(change, sample->payload, sizeof(*change));
	else
		payload__parse(&switch_in->format, sample->payload, change);
}

/* While the source is disabled, the last sample may be of an older switch. */
static bool is_its_marker(const struct switch_in *switch_in, const struct candidate *candidate,
			  const struct source_marker *marker)
{
	if (!candidate->is_pending || (marker->header.misc & PERF_RECORD_MISC_SWITCH_OUT))
		return false;
	return switch_in->sees_real_tids ? marker->tid == (u32)candidate->change.next_pid :
					   marker->time - candidate->time < MAX_MARKER_DELAY;
}

/*
 * Without BPF, a switch is a switch-in if the marker of its next thread follows at once.
 * If the previous thread's comes first, that thread has recorded the switch itself.
 */
static bool read_record(struct switch_in *switch_in, int ring, const union record *in,
			switch_in_fn *take, void *ctx)
{
	struct candidate *candidate = &switch_in->candidates[ring];
	const struct source_marker *trailer = (const void *)in + in->header.size - sizeof(*trailer);

	if (in->header.type == PERF_RECORD_SAMPLE) {
		if (in->sample.id == switch_in->source.cpus[ring].wakeup_id)
			return wakeups__pass(switch_in, ring, &in->sample, take, ctx);
		candidate->pid = in->sample.pid;
		candidate->tid = in->sample.tid;
		candidate->time = in->sample.time;
		switch_in__parse(switch_in, &in->sample, &candidate->change);
		if (switch_in->source.filter)
			return candidate->change.is_from_target ||
			       pass_switch(switch_in, ring, take, ctx);
	} else if (in->header.type == PERF_RECORD_LOST) {
		if (!pass_lost(switch_in, ring, in->lost.lost, trailer->time, take, ctx))
			return false;
	} else if (in->header.type == PERF_RECORD_SWITCH &&
		   is_its_marker(switch_in, candidate, &in->marker)) {
		if (!pass_switch(switch_in, ring, take, ctx))
			return false;
	}
	candidate->is_pending = in->header.type == PERF_RECORD_SAMPLE;
	return true;
}

static void drain_ring(struct switch_in *switch_in, int ring, switch_in_fn *take, void *ctx)
{
	struct ring_cursor *cursor = &switch_in->source.cpus[ring].cursor;
	const union record *record;
	union record whole;

	while ((record = ring_cursor__peek(cursor, &whole)) &&
	       read_record(switch_in, ring, record, take, ctx))
		ring_cursor__skip(cursor);
	ring_cursor__release(cursor);
}

/* The kernel writes LOST only with the next record, and there may be none. */
static void pass_untold_losses(struct switch_in *switch_in, int ring, switch_in_fn *take, void *ctx)
{
	const struct perf_event_attr *attr = &switch_in->switches->core.attr;
	const struct candidate *candidate = &switch_in->candidates[ring];
	u64 nr_lost = source_cpu__nr_lost(&switch_in->source.cpus[ring]);

	if (nr_lost > candidate->nr_lost)
		pass_lost(switch_in, ring, nr_lost - candidate->nr_lost,
			  attr->use_clockid && !switch_in->in_memory ? clock__ns(attr->clockid) :
								       candidate->time, take, ctx);
}

void switch_in__drain(struct switch_in *switch_in, bool last, switch_in_fn *take, void *ctx)
{
	int nr_rings = switch_in__nr_rings(switch_in);

	/* In this order, every thread that a wake-up names is known, whichever CPU it ran on. */
	for (int ring = 0; ring < nr_rings; ring++)
		ring_cursor__refresh(&switch_in->source.cpus[ring].cursor);
	for (int ring = 0; ring < nr_rings && switch_in->wakeups; ring++)
		wakeups__scan(switch_in, ring);
	for (int ring = 0; ring < nr_rings; ring++) {
		drain_ring(switch_in, ring, take, ctx);
		if (last)
			pass_untold_losses(switch_in, ring, take, ctx);
	}
	if (nr_rings)
		members__prune(&switch_in->members);
}
