// SPDX-License-Identifier: GPL-2.0
/* perf wall export: feeds the writers in export/ with sums by stack, or with each span. */
#include <linux/kernel.h>
#include <linux/time64.h>
#include "export/folded.h"
#include "export/trace-json.h"
#include "wall/alloc.h"
#include "wall/report.h"

/* The frame, or the slice, that stands for a state. */
static const char *const state_frames[WALL__NR_STATES] = {
	"[running]", "[runnable: preempted]", "[runnable: woken]", "[blocked: sleep]",
	"[blocked: io]", "[blocked]", "[unknown]",
};

void wall__print_folded(const struct wall_sums *sums, size_t most)
{
	struct strbuf root = STRBUF_INIT;

	for (size_t i = 0; i < min(most, sums->nr_rows); i++) {
		const struct wall_key *key = &sums->rows[i]->key;

		wall__need_memory(!folded__add_frame(&root, 0, key->comm) &&
				  !folded__add_frame(&root, 1, state_frames[key->state]));
		folded__write(stdout, root.buf, key->stack ? key->stack->frames : NULL,
			      (sums->rows[i]->ns + NSEC_PER_USEC / 2) / NSEC_PER_USEC);
	}
	strbuf_release(&root);
}

static struct trace_point point_of(const struct wall_thread *thread, u64 time)
{
	return (struct trace_point){ thread->pid, thread->tid, time };
}

static void print_span(void *trace, const struct wall_span *span)
{
	const struct wall_stack *stack = wall_state__is_blocked(span->state) ? span->stack : NULL;
	const struct trace_slice slices[] = {
		{ state_frames[span->state], "woken by", span->waker ? span->waker->comm : NULL },
		{ .name = stack ? stack->caller : NULL },
		{ .name = stack ? stack->leaf : NULL },
	};
	struct wall_thread *thread = span->thread;

	if (thread->shown_comm != thread->comm)
		trace_json__name_thread(trace, thread->pid, thread->tid, thread->comm);
	thread->shown_comm = thread->comm;
	trace_json__slices(trace, point_of(thread, span->start), span->end, slices,
			   ARRAY_SIZE(slices));
	/* From the waker's slice to the one in which the thread then runs. */
	if (span->state == WALL__WOKEN && span->waker && span->waker->is_recorded)
		trace_json__flow(trace, "wake-up", point_of(span->waker, span->start),
				 point_of(thread, span->end));
}

int wall__print_trace(struct wall_selection *selection)
{
	struct trace_json trace = {};
	const struct wall_sink ignore = {};
	const struct wall_sink print = { .span = print_span, .ctx = &trace, .needs_stacks = true };
	struct wall_reader reader = {};
	/* What is printed cannot be taken back, so a first reading has to find the gaps. */
	int err = wall_input__read(&reader, selection, &ignore);

	if (!err) {
		wall_input__warn(&reader);
		trace_json__begin(&trace, stdout);
		err = wall_input__read(&reader, selection, &print);
		trace_json__end(&trace);
	}
	wall_reader__exit(&reader);
	return err ?: wall_selection__check_any(trace.nr_events);
}
