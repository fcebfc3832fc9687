// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include "wall/alloc.h"
#include "wall/timeline.h"

const struct wall_thread wall_idle = { .comm = "[idle]" };
const struct wall_thread wall_interrupt = { .comm = "[interrupt]" };

void wall_timeline__init(struct wall_timeline *timeline, const struct gaps *gaps,
			 wall_span_fn *take, void *ctx)
{
	*timeline = (struct wall_timeline){ .gaps = gaps, .emit = take, .ctx = ctx };
	idmap__init(&timeline->by_tid);
}

void wall_timeline__exit(struct wall_timeline *timeline)
{
	while (timeline->threads) {
		struct wall_thread *thread = timeline->threads;

		timeline->threads = thread->next;
		free(thread);
	}
	hashmap__clear(&timeline->by_tid);
}

static struct wall_thread *add_thread(struct wall_timeline *timeline, int tid)
{
	struct wall_thread *thread = wall__or_exit(zalloc(sizeof(*thread)));

	*thread = (struct wall_thread){
		.pid = -1, .tid = tid, .comm = "?", .next = timeline->threads,
		.now = { .thread = thread, .state = WALL__UNSEEN, .cpu = -1 },
	};
	timeline->threads = thread;
	wall__add(&timeline->by_tid, (void *)(long)tid, thread);
	return thread;
}

struct wall_thread *wall_timeline__thread(struct wall_timeline *timeline, int tid)
{
	return idmap__find(&timeline->by_tid, tid) ?: add_thread(timeline, tid);
}

/*
 * Ends the thread's span and starts one in the state @next. From the first gap on, the span is
 * unknown. A running thread has records only on its own CPU; one that waits could on any.
 */
static void end_span(struct wall_timeline *timeline, struct wall_thread *thread, u64 time,
		     enum wall_state next)
{
	struct wall_span span = thread->now;

	thread->now.state = next;
	thread->now.start = max(time, span.start);
	if (span.state >= WALL__NR_STATES || !(thread->is_recorded || timeline->records_all))
		return;

	time = thread->now.start;
	span.end = gaps__first_missing(timeline->gaps, span.start, time,
				       span.state == WALL__RUNNING ? span.cpu : ANY_CPU);
	if (span.state == WALL__UNKNOWN)
		span.stack = NULL;
	if (span.state == WALL__UNKNOWN || (span.end < time && wall_state__is_blocked(span.state)))
		span.waker = NULL;
	if (span.start < span.end)
		timeline->emit(timeline->ctx, &span);
	if (span.end < time)
		timeline->emit(timeline->ctx, &(struct wall_span){ thread, WALL__UNKNOWN, span.cpu,
								   span.end, .end = time });
}

/* If this is the thread's first record since the events came on, it has been in @state since. */
static void set_first_state(const struct wall_timeline *timeline, struct wall_thread *thread,
			    enum wall_state state)
{
	if (thread->now.state != WALL__UNDETERMINED && thread->now.state != WALL__UNSEEN)
		return;
	thread->now = (struct wall_span){
		.thread = thread, .state = state, .start = timeline->since, .cpu = -1,
	};
}

struct wall_thread *wall_timeline__begin(struct wall_timeline *timeline, int tid, u64 time,
					 enum wall_state state, const struct wall_thread *parent)
{
	struct wall_thread *thread = idmap__find(&timeline->by_tid, tid);

	if (thread) {
		if (thread->now.state < WALL__NR_STATES)
			thread->now.state = WALL__UNKNOWN;
		end_span(timeline, thread, time, WALL__EXITED);
	}
	thread = add_thread(timeline, tid);
	thread->now.state = state;
	thread->now.start = time;
	thread->now.waker = parent;
	return thread;
}

void wall_timeline__pause(struct wall_timeline *timeline, u64 time)
{
	if (!timeline->since)
		return;
	for (struct wall_thread *thread = timeline->threads; thread; thread = thread->next) {
		if (thread->now.state == WALL__UNSEEN || thread->now.state == WALL__EXITED)
			continue;
		/* With no record it has not run; but it may have exited while events were off. */
		set_first_state(timeline, thread,
				timeline->has_paused ? WALL__UNKNOWN : WALL__BLOCKED);
		end_span(timeline, thread, time, WALL__UNDETERMINED);
		thread->early_waker = NULL;
	}
	timeline->since = 0;
	timeline->has_paused = true;
}

void wall_timeline__switch_in(struct wall_timeline *timeline, struct wall_thread *thread, u64 time,
			      int cpu)
{
	struct wall_span *now = &thread->now;

	if (now->state == WALL__EXITED)
		return;
	set_first_state(timeline, thread, timeline->has_wakeups ? WALL__PREEMPTED : WALL__BLOCKED);
	if (now->state == WALL__RUNNING) {
		now->state = WALL__UNKNOWN;
	} else if (wall_state__is_blocked(now->state) && thread->early_waker) {
		now->state = WALL__WOKEN;
		now->waker = thread->early_waker;
	}
	if (now->state != WALL__PREEMPTED || now->cpu < 0)
		now->cpu = cpu;
	end_span(timeline, thread, time, WALL__RUNNING);
	*now = (struct wall_span){ thread, WALL__RUNNING, cpu, .start = now->start };
	thread->early_waker = NULL;
}

void wall_timeline__switch_out(struct wall_timeline *timeline, struct wall_thread *thread, u64 time,
			       int cpu, enum wall_state state, const struct wall_stack *stack)
{
	struct wall_span *now = &thread->now;

	if (now->state == WALL__EXITED)
		return;
	set_first_state(timeline, thread, WALL__RUNNING);
	if (now->state != WALL__RUNNING)
		now->state = WALL__UNKNOWN;
	/* If it began to run on another CPU, that CPU's gap is where the records of it end. */
	if (now->cpu < 0)
		now->cpu = cpu;
	end_span(timeline, thread, time, state);
	*now = (struct wall_span){ thread, state, cpu, now->start, .stack = stack };
}

void wall_timeline__wake(struct wall_timeline *timeline, struct wall_thread *thread, u64 time,
			 const struct wall_thread *waker)
{
	set_first_state(timeline, thread, WALL__BLOCKED);
	if (thread->now.state == WALL__RUNNING) {
		thread->early_waker = waker;
	} else if (wall_state__is_blocked(thread->now.state)) {
		thread->now.waker = waker;
		end_span(timeline, thread, time, WALL__WOKEN);
	}
}

void wall_timeline__sample(struct wall_timeline *timeline, struct wall_thread *thread, u64 time)
{
	set_first_state(timeline, thread, WALL__RUNNING);
	/* The thread has run on, so an early wake-up was for a sleep that never began. */
	if (thread->now.state == WALL__RUNNING && time > thread->now.start)
		thread->early_waker = NULL;
}
