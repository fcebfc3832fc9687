// SPDX-License-Identifier: GPL-2.0
/*
 * Turns what the picker finds into records of the file's events. A switch-in must be a sample of
 * the same event as the switch-outs, since perf sched keeps each event's times apart.
 */
#include <api/fs/fs.h>
#include <internal/xyarray.h>
#include <stdlib.h>
#include "common/clock.h"
#include "common/compat.h"
#include "sched/events.h"
#include "sched/switch-in/internal.h"
#include "util/branch.h"
#include "util/event.h"
#include "util/evsel.h"
#include "util/synthetic-events.h"

/* Any of the event's ids would name it, but a reader may also take the CPU from the id. */
static u64 id_on_cpu(const struct perf_evsel *evsel, int cpu)
{
	int index = perf_cpu_map__idx(evsel->cpus, (struct perf_cpu){ cpu });
	const struct perf_sample_id *sid = NULL;

	if (evsel->sample_id)
		sid = xyarray__entry(evsel->sample_id, max(index, 0), 0);
	return sid ? sid->id : 0;
}

/* The stack, registers and address at that moment were another task's, so the sample has none. */
static void make_sample(union perf_event *event, const struct pick *pick,
			const struct perf_event_attr *attr, struct perf_sample sample)
{
	u64 type = attr->sample_type;
	struct branch_stack no_branches = {};
	struct ip_callchain no_frames = {};

	sample.ip = SWITCH_IN_IP;
	sample.period = 1;
	sample.callchain = &no_frames;
	sample.branch_stack = &no_branches;
	sample.data_src = PERF_MEM_DATA_SRC_NONE;
	sample.raw_data = (void *)pick->payload;
	sample.raw_size = pick->size;
	event->header = (struct perf_event_header){
		.type = PERF_RECORD_SAMPLE, .misc = PERF_RECORD_MISC_KERNEL,
		.size = perf_event__sample_event_size(&sample, type, 0, attr->branch_sample_type),
	};
	perf_event__synthesize_sample(event, type, 0, attr->branch_sample_type, &sample);
}

/* sched_waking lacks the waker's name. Returns false if the waker has exited. */
static bool make_comm(struct perf_record_comm *comm, const struct pick *pick)
{
	char path[32], *name;
	size_t length;

	snprintf(path, sizeof(path), "/proc/%u/comm", pick->tid);
	if (filename__read_str(path, &name, &length))
		return false;
	*comm = (struct perf_record_comm){
		{ PERF_RECORD_COMM, 0, sizeof(*comm) }, pick->pid, pick->tid, "",
	};
	memcpy(comm->comm, name, min(strcspn(name, "\n"), sizeof(comm->comm) - 1));
	free(name);
	return true;
}

static bool pass_on(struct picker *picker, int ring, const struct pick *pick)
{
	const struct switch_in *switch_in = container_of(picker, struct switch_in, picker);
	bool is_wakeup = pick->type == PICK__WAKEUP || pick->type == PICK__WAKER;
	const struct perf_evsel *evsel = is_wakeup ? &switch_in->wakeups->core :
						     &switch_in->switches->core;
	int cpu = switch_in->source.cpus[ring].cpu;
	u64 id = id_on_cpu(evsel, cpu), type = evsel->attr.sample_type;
	const struct perf_sample origin = {
		.pid = pick->pid, .tid = pick->tid, .time = pick->time, .cpu = cpu,
		.id = id, .stream_id = id,
	};
	union perf_event event;
	void *end;

	if (pick->type == PICK__LOST)
		event.lost = (struct perf_record_lost){
			{ PERF_RECORD_LOST, 0, sizeof(event.lost) }, id, pick->nr_lost,
		};
	else if (pick->type != PICK__WAKER)
		make_sample(&event, pick, &evsel->attr, origin);
	else if (!make_comm(&event.comm, pick))
		return true;
	end = (void *)&event + event.header.size;
	if (event.header.type != PERF_RECORD_SAMPLE)
		event.header.size += perf_event__synthesize_id_sample(end, type, &origin);
	return switch_in->take(switch_in->ctx, ring, &event);
}

/* The kernel writes LOST only together with the next record, and there may be none. */
static void pass_last_losses(struct switch_in *switch_in, int ring)
{
	const struct perf_event_attr *attr = &switch_in->switches->core.attr;
	const struct picker_ring *state = &switch_in->picker.rings[ring];
	u64 nr_lost = source_events__nr_lost(&switch_in->source, ring);
	/* perf's default clock cannot be read here, and the queue's rings must stay in order. */
	bool has_clock = attr->use_clockid && !switch_in->in_memory;

	if (nr_lost > state->nr_lost)
		picker__pass_lost(&switch_in->picker, ring, nr_lost - state->nr_lost,
				  has_clock ? clock__ns(attr->clockid) : state->last.time);
}

void switch_in__drain(struct record_source *records, bool last, record_source_fn *take, void *ctx)
{
	struct switch_in *switch_in = container_of(records, struct switch_in, records);

	switch_in->take = take;
	switch_in->ctx = ctx;
	switch_in->picker.take = pass_on;
	picker__begin_round(&switch_in->picker);
	for (int ring = 0; ring < switch_in->source.nr_cpus; ring++) {
		picker__read_ring(&switch_in->picker, ring);
		if (last)
			pass_last_losses(switch_in, ring);
	}
}
