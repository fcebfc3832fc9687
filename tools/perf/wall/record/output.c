// SPDX-License-Identifier: GPL-2.0
#include <sys/eventfd.h>
#include <unistd.h>
#include "common/compat.h"
#include "common/spawn.h"
#include "util/branch.h"
#include "util/event.h"
#include "util/evsel.h"
#include "util/sample.h"
#include "util/synthetic-events.h"
#include "wall/alloc.h"
#include "wall/record/output.h"

#define MAX_QUEUED (32UL << 20)

void output__init(struct output *output)
{
	mutex__init_inheriting(&output->lock);
	output->ready_fd = -1;
}

void output__exit(struct output *output)
{
	strbuf_release(&output->made);
	strbuf_release(&output->queued);
	strbuf_release(&output->draining);
	close(output->ready_fd);
}

/* The offset between the clocks may change, and a CPU may be held up after it has read its own. */
static u64 file_time(struct output *output, u64 time)
{
	output->time = max(output->time, time + output->offset);
	return output->time;
}

static union perf_event *make_room(struct output *output, size_t size)
{
	wall__need_memory(!strbuf_grow(&output->made, size));
	return (void *)output->made.buf + output->made.len;
}

static void add_sample(struct output *output, const struct evsel *evsel, struct perf_sample *sample)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	static struct branch_stack no_branches;
	union perf_event *event;
	size_t size;

	sample->id = evsel->core.id[0];
	sample->stream_id = sample->id;
	sample->branch_stack = &no_branches;
	sample->data_src = PERF_MEM_DATA_SRC_NONE;
	size = perf_event__sample_event_size(sample, attr->sample_type, 0,
					     attr->branch_sample_type);
	event = make_room(output, size);
	event->header = (struct perf_event_header){ PERF_RECORD_SAMPLE, sample->cpumode, size };
	perf_event__synthesize_sample(event, attr->sample_type, 0, attr->branch_sample_type,
				      sample);
	output->made.len += size;
}

/* A packet has the time of its end, so it follows the stacks that its events have led to. */
static void end_packet(struct output *output, bool is_last)
{
	struct perf_sample sample = {
		.pid = -1, .tid = -1, .time = output->time, .period = 1,
		.cpumode = PERF_RECORD_MISC_USER, .raw_data = output->packet.bytes,
		.raw_size = packet_writer__finish(&output->packet),
	};

	add_sample(output, output->schedule, &sample);
	output->has_packet = !is_last;
	packet_writer__start(&output->packet, output->time);
}

void output__resume(struct output *output, u64 time)
{
	output->has_packet = true;
	packet_writer__start(&output->packet, file_time(output, time));
}

void output__event(struct output *output, const struct sched_event *event, int cpu, u64 age)
{
	if (!output->has_packet)
		return;
	packet_writer__add(&output->packet, event, cpu, file_time(output, event->time), age);
	if (event->type == SCHED_EVENT__PAUSE || packet_writer__is_full(&output->packet))
		end_packet(output, event->type == SCHED_EVENT__PAUSE);
}

/* The address of a wait or a wake-up is that in user space: the kernel's is always the same. */
static void set_address(struct perf_sample *sample, bool skips_kernel)
{
	const struct ip_callchain *chain = sample->callchain;

	for (u64 i = 0; i + 1 < chain->nr; i++) {
		bool is_user = chain->ips[i] == PERF_CONTEXT_USER;

		if (is_user || chain->ips[i] == PERF_CONTEXT_KERNEL) {
			sample->ip = chain->ips[i + 1];
			sample->cpumode = is_user ? PERF_RECORD_MISC_USER : PERF_RECORD_MISC_KERNEL;
			if (!skips_kernel)
				return;
		}
	}
}

void output__stack(struct output *output, const struct output_stack *stack)
{
	const struct evsel *evsel = output->stacks[stack->kind];
	struct perf_sample sample = {
		.pid = stack->pid, .tid = stack->tid, .cpu = stack->cpu, .callchain = stack->chain,
		.period = stack->stands_for, .cpumode = PERF_RECORD_MISC_USER,
	};

	if (!output->has_packet)
		return;
	sample.time = file_time(output, stack->time);
	set_address(&sample, stack->kind != SCHED_STACK__RUNNING);
	add_sample(output, evsel, &sample);
}

void output__record(struct output *output, const union perf_event *event, size_t size, int pid,
		    int tid, u64 time)
{
	const struct perf_evsel *evsel = &output->stacks[SCHED_STACK__RUNNING]->core;
	const struct perf_sample origin = {
		.pid = pid, .tid = tid, .time = file_time(output, time),
		.id = evsel->id[0], .stream_id = evsel->id[0],
	};
	union perf_event *copy = make_room(output, size + MAX_ID_HDR_ENTRIES * sizeof(u64));

	memcpy(copy, event, size);
	copy->header.size = size + perf_event__synthesize_id_sample((void *)copy + size,
								    evsel->attr.sample_type,
								    &origin);
	output->made.len += copy->header.size;
}

void output__lost(struct output *output, u64 nr, u64 time)
{
	const struct perf_record_lost lost = {
		{ .type = PERF_RECORD_LOST }, output->stacks[SCHED_STACK__RUNNING]->core.id[0], nr,
	};

	if (nr)
		output__record(output, (const void *)&lost, sizeof(lost), -1, -1, time);
}

void output__flush(struct output *output, u64 time)
{
	if (output->has_packet) {
		file_time(output, time);
		end_packet(output, false);
	}
	if (!output->made.len)
		return;
	pthread_mutex_lock(&output->lock);
	wall__need_memory(!strbuf_add(&output->queued, output->made.buf, output->made.len));
	pthread_mutex_unlock(&output->lock);
	output->made.len = 0;
	eventfd_write(output->ready_fd, 1);
}

bool output__is_backed_up(struct output *output)
{
	bool is_backed_up;

	pthread_mutex_lock(&output->lock);
	is_backed_up = output->queued.len > MAX_QUEUED;
	pthread_mutex_unlock(&output->lock);
	return is_backed_up;
}

/* Returns false if @take has refused one. */
static bool give_out(struct output *output, record_source_fn *take, void *ctx)
{
	while (output->nr_drained < output->draining.len) {
		const union perf_event *event = (void *)output->draining.buf + output->nr_drained;

		if (!take(ctx, 0, event))
			return false;
		output->nr_drained += event->header.size;
	}
	output->nr_drained = 0;
	output->draining.len = 0;
	return true;
}

void output__drain(struct output *output, record_source_fn *take, void *ctx)
{
	struct strbuf empty;
	eventfd_t count;

	if (!give_out(output, take, ctx))
		return;
	eventfd_read(output->ready_fd, &count);
	empty = output->draining;
	pthread_mutex_lock(&output->lock);
	output->draining = output->queued;
	output->queued = empty;
	pthread_mutex_unlock(&output->lock);
	give_out(output, take, ctx);
}
