// SPDX-License-Identifier: GPL-2.0
/* For other tools: folded stacks, and Chrome's trace format. */
#include <errno.h>
#include <linux/time64.h>
#include <stdio.h>
#include "common/json.h"
#include "common/units.h"
#include "util/debug.h"
#include "wall/output.h"

struct trace {
	struct json	json;
	u64		nr_events, nr_arrows;
};

static const char *frame_of(enum wall_state state)
{
	static const char *const frames[WALL__NR_STATES] = {
		"[running]", "[runnable: preempted]", "[runnable: woken]", "[blocked: sleep]",
		"[blocked: io]", "[blocked]", "[unknown]",
	};

	return frames[state];
}

void wall__print_folded(const struct wall_sums *sums)
{
	for (size_t i = 0; i < sums->nr_rows; i++) {
		const struct wall_key *key = &sums->rows[i]->key;
		unsigned long long us = (sums->rows[i]->ns + NSEC_PER_USEC / 2) / NSEC_PER_USEC;

		if (!us)
			continue;
		for (const char *at = key->comm; *at; at++)
			putchar(*at == ';' ? ':' : *at);
		printf(";%s%s%s %llu\n", frame_of(key->state), key->stack ? ";" : "",
		       key->stack ? key->stack->frames : "", us);
	}
}

static void begin_event(struct trace *trace, const char *phase, const struct wall_thread *thread,
			u64 time, const char *name)
{
	json__begin_object(&trace->json, NULL);
	json__string(&trace->json, "ph", phase);
	json__int(&trace->json, "pid", thread->pid);
	json__int(&trace->json, "tid", thread->tid);
	json__literal(&trace->json, "ts", units__decimal(time, 3).s);
	json__string(&trace->json, "name", name);
}

/* With one argument, unless @value is NULL. */
static void end_event(struct trace *trace, const char *argument, const char *value)
{
	if (value) {
		json__begin_object(&trace->json, "args");
		json__string(&trace->json, argument, value);
		json__end_object(&trace->json);
	}
	json__end_object(&trace->json);
	fputs(trace->nr_events++ ? ",\n" : "\n", stdout);
	fputs(json__take(&trace->json), stdout);
}

static void name_track(struct trace *trace, struct wall_thread *thread)
{
	thread->shown_comm = thread->comm;
	for (int i = 0; i <= (thread->pid == thread->tid); i++) {
		begin_event(trace, "M", thread, 0, i ? "process_name" : "thread_name");
		end_event(trace, "name", thread->comm);
	}
}

static void print_arrow_end(struct trace *trace, const char *phase,
			    const struct wall_thread *thread, u64 time)
{
	begin_event(trace, phase, thread, time, "wake-up");
	json__string(&trace->json, "cat", "wake-up");
	json__u64(&trace->json, "id", trace->nr_arrows);
	end_event(trace, NULL, NULL);
}

/* From the waker's slice to the one in which the thread then runs. */
static void print_arrow(struct trace *trace, const struct wall_span *span)
{
	trace->nr_arrows++;
	print_arrow_end(trace, "s", span->waker, span->start);
	print_arrow_end(trace, "f", span->thread, span->end);
}

/* Slices have a begin and an end: viewers round a start plus a duration, and they then overlap. */
static void print_edge(struct trace *trace, const char *phase, const struct wall_span *span,
		       const char *name, const struct wall_thread *waker)
{
	if (!name)
		return;
	begin_event(trace, phase, span->thread, *phase == 'B' ? span->start : span->end, name);
	end_event(trace, "woken by", waker ? waker->comm : NULL);
}

static void print_span(void *ctx, const struct wall_span *span)
{
	const struct wall_stack *stack = wall_state__is_blocked(span->state) ? span->stack : NULL;
	const char *const names[] = {
		frame_of(span->state), stack ? stack->caller : NULL, stack ? stack->leaf : NULL,
	};
	struct trace *trace = ctx;

	if (span->thread->shown_comm != span->thread->comm)
		name_track(trace, span->thread);
	for (int i = 0; i < 3; i++)
		print_edge(trace, "B", span, names[i], i ? NULL : span->waker);
	for (int i = 3; i--;)
		print_edge(trace, "E", span, names[i], i ? NULL : span->waker);
	if (span->state == WALL__WOKEN && span->waker && span->waker->is_recorded)
		print_arrow(trace, span);
}

static void ignore_span(void *ctx __maybe_unused, const struct wall_span *span __maybe_unused)
{
}

int wall__print_trace(const struct wall_selection *selection)
{
	struct trace trace = {};
	const struct wall_sink look = { .span = ignore_span };
	const struct wall_sink print = { .span = print_span, .ctx = &trace, .needs_stacks = true };
	struct wall_input input;
	int err;

	wall_input__init(&input, selection);
	/* What is printed cannot be taken back, so the losses must be known first. */
	err = wall_input__read(&input, &look);
	if (!err) {
		wall_input__warn(&input);
		json__begin_object(&trace.json, NULL);
		json__literal(&trace.json, "traceEvents", "[");
		fputs(json__take(&trace.json), stdout);
		err = wall_input__read(&input, &print);
		printf("\n]}\n");
	}
	if (!err && !trace.nr_events) {
		pr_err("no thread has any time in what is selected\n");
		err = -ENOENT;
	}
	json__exit(&trace.json);
	wall_input__exit(&input);
	return err;
}
