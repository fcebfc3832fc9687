// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/time64.h>
#include "common/units.h"
#include "export/overview.h"
#include "util/debug.h"
#include "wall/alloc.h"
#include "wall/input.h"
#include "wall/trace.h"

/* Up to so many spans each get a slice. More are brought down to about the second number. */
#define MOST_SPANS	500000
#define WANTED_SLICES	200000

struct timeline_writer {
	struct trace_json	trace;
	struct busy_cpus	busy;
	bool			under_symbol;
	/* The spans, and their time, by the highest bit of their length. */
	u64			counts[64], times[64];
	/* Shorter spans are merged. */
	u64			resolution;
};

static bool is_shown(const struct timeline_writer *writer, const struct wall_span *span)
{
	return !writer->under_symbol || (span->stack && span->stack->has_symbol);
}

static void count_span(void *ctx, const struct wall_span *span)
{
	struct timeline_writer *writer = ctx;
	int bit = 63 - __builtin_clzll(wall_span__length(span));

	writer->counts[bit]++;
	writer->times[bit] += wall_span__length(span);
}

/* A long span may cut a run of short ones in two, and so counts twice. */
static u64 choose_resolution(const struct timeline_writer *writer)
{
	u64 nr_long = 0, short_time = 0;
	int bit = 0;

	for (size_t i = 0; i < ARRAY_SIZE(writer->counts); i++)
		nr_long += writer->counts[i];
	if (nr_long <= MOST_SPANS || writer->under_symbol)
		return 0;
	for (; 2 * nr_long + (short_time >> bit) > WANTED_SLICES && bit < 63; bit++) {
		nr_long -= writer->counts[bit];
		short_time += writer->times[bit];
	}
	return 1ULL << bit;
}

static struct trace_point point_of(const struct wall_thread *thread, u64 time)
{
	return (struct trace_point){ thread->pid, thread->tid, time };
}

static void print_span(struct trace_json *trace, const struct wall_span *span)
{
	const struct wall_stack *stack = span->stack;
	bool has_inner = stack && !wall_state__is_queued(span->state) &&
			 *stack->calls[stack->nr_calls - 1].name != '[';
	int leaf = has_inner ? stack->nr_calls - 1 : -1;
	int caller = has_inner ? wall_stack__caller(stack, leaf) : -1;
	const struct trace_slice slices[] = {
		{ wall_state__frame(span->state), {
			{ "woken by", span->waker ? span->waker->comm : NULL },
			{ "stack", stack ? stack->frames : NULL } } },
		{ .name = wall_stack__name(stack, caller) },
		{ .name = wall_stack__name(stack, leaf) },
	};

	trace_json__slices(trace, point_of(span->thread, span->start), span->end, slices,
			   ARRAY_SIZE(slices));
	/* From the waker's slice to the one in which the thread then runs. */
	if (span->state == WALL__WOKEN && span->waker && span->waker->is_recorded)
		trace_json__flow(trace, "wake-up", point_of(span->waker, span->start),
				 point_of(span->thread, span->end));
}

/* A thread's totals have the short spans that are not printed yet, and @longest their extent. */
static void print_merged(struct trace_json *trace, struct wall_thread *thread)
{
	const struct wall_span *merged = &thread->totals.longest;
	double ns = wall_span__length(merged);
	char shares[80];
	const struct trace_slice slice = { "[mixed]", { { "states", shares } } };

	if (!merged->end)
		return;
	snprintf(shares, sizeof(shares), "%.0f%% running, %.0f%% runnable, %.0f%% blocked",
		 100 * (thread->totals.time[WALL__RUNNING] / ns),
		 100 * (wall_thread__time(thread, WALL__PREEMPTED, WALL__THROTTLED) / ns),
		 100 * (wall_thread__time(thread, WALL__SLEEP, WALL__BLOCKED) / ns));
	trace_json__slices(trace, point_of(thread, merged->start), merged->end, &slice, 1);
	thread->totals = (struct wall_totals){};
}

static void take_span(void *ctx, const struct wall_span *span)
{
	struct timeline_writer *writer = ctx;
	struct wall_thread *thread = span->thread;
	struct wall_span *merged = &thread->totals.longest;
	bool is_short = wall_span__length(span) < writer->resolution;

	if (span->state == WALL__RUNNING)
		busy_cpus__add(&writer->busy, span->end, wall_span__length(span));
	if (!is_shown(writer, span))
		return;
	if (thread->shown_comm != thread->comm)
		trace_json__name_thread(&writer->trace, thread->pid, thread->tid, thread->comm);
	thread->shown_comm = thread->comm;
	if (!is_short || span->start != merged->end ||
	    wall_span__length(merged) >= writer->resolution)
		print_merged(&writer->trace, thread);
	if (!is_short) {
		print_span(&writer->trace, span);
		return;
	}
	merged->start = merged->start ?: span->start;
	merged->end = span->end;
	thread->totals.time[span->state] += wall_span__length(span);
}

int wall__write_trace(struct wall_selection *selection, FILE *out)
{
	struct timeline_writer writer = { .under_symbol = selection->symbol };
	const struct wall_sink count = { .span = count_span, .ctx = &writer };
	const struct wall_sink print = { .span = take_span, .ctx = &writer, .needs_stacks = true };
	struct wall_reader reader = {};
	/* What is printed cannot be taken back, so a first reading has to find the gaps. */
	int err = wall_input__read(&reader, selection, &count);

	if (!err) {
		wall_input__warn(&reader);
		writer.resolution = choose_resolution(&writer);
		if (writer.resolution)
			pr_err("Spans under %s ms are merged into slices named [mixed]. For all detail, choose a part with --time.\n",
			       units__decimal(writer.resolution / 1000, 3).s);
		wall__need_memory(busy_cpus__init(&writer.busy, reader.first_selected,
						  NSEC_PER_MSEC, OVERVIEW_MAX_SLOTS));
		trace_json__begin(&writer.trace, out);
		err = wall_input__read(&reader, selection, &print);
		for (struct wall_thread *each = reader.timeline.threads; each; each = each->next)
			print_merged(&writer.trace, each);
		if (writer.trace.nr_events)
			overview__write(&writer.trace, &writer.busy, &reader.origin);
		trace_json__end(&writer.trace);
		busy_cpus__exit(&writer.busy);
	}
	wall_reader__exit(&reader);
	return err ?: wall_selection__check_any(selection, writer.trace.nr_events);
}
