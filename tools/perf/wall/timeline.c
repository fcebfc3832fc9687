// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include "common/array.h"
#include "wall/alloc.h"
#include "wall/timeline.h"

/* The ns by which a roll call and an event may differ on when a state began. */
#define SEEN_SLACK	100000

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
		free(thread->moves);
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

static void release_held(struct wall_timeline *timeline, struct wall_thread *thread)
{
	for (int i = 0; i < thread->nr_held; i++)
		timeline->emit(timeline->ctx, &thread->held[i]);
	thread->nr_held = 0;
	thread->has_skipped_sample = false;
}

/* A thread's spans are passed on in order, so one that needs no stack may be held too. */
static void pass_on(struct wall_timeline *timeline, const struct wall_span *span)
{
	struct wall_thread *thread = span->thread;
	bool is_wait = span->state != WALL__RUNNING;

	if (!is_wait || thread->nr_held == WALL_MAX_HELD)
		release_held(timeline, thread);
	if (timeline->is_packed && is_wait && (span->weight || thread->nr_held))
		thread->held[thread->nr_held++] = *span;
	else
		timeline->emit(timeline->ctx, span);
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
	if (span.state == WALL__UNKNOWN || (span.end < time && span.state == WALL__RUNNING)) {
		span.stack = NULL;
		span.weight = 0;
	}
	if (span.state == WALL__UNKNOWN || (span.end < time && wall_state__is_blocked(span.state)))
		span.waker = NULL;
	if (!span.waker)
		span.waker_stack = NULL;
	if (span.start < span.end)
		pass_on(timeline, &span);
	if (span.end < time)
		pass_on(timeline, &(struct wall_span){
			thread, WALL__UNKNOWN, span.cpu, span.end, .end = time });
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

void wall_timeline__end(struct wall_timeline *timeline, struct wall_thread *thread, u64 time)
{
	end_span(timeline, thread, time, WALL__EXITED);
	release_held(timeline, thread);
}

struct wall_thread *wall_timeline__begin(struct wall_timeline *timeline, int tid, u64 time,
					 enum wall_state state, const struct wall_thread *parent)
{
	struct wall_thread *thread = idmap__find(&timeline->by_tid, tid);

	if (thread) {
		if (thread->now.state < WALL__NR_STATES)
			thread->now.state = WALL__UNKNOWN;
		wall_timeline__end(timeline, thread, time);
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
		if (!timeline->is_packed)
			set_first_state(timeline, thread,
					timeline->has_paused ? WALL__UNKNOWN : WALL__BLOCKED);
		end_span(timeline, thread, time, WALL__UNDETERMINED);
		release_held(timeline, thread);
		thread->early_waker = NULL;
	}
	timeline->since = 0;
	timeline->has_paused = true;
}

void wall_timeline__switch_in(struct wall_timeline *timeline, struct wall_thread *thread, u64 time,
			      int cpu, u32 weight)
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
	if (now->state != WALL__PREEMPTED || now->cpu < 0 || timeline->is_packed)
		now->cpu = cpu;
	if (timeline->is_packed)
		now->weight = weight;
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
	release_held(timeline, thread);
	thread->nr_moves = 0;
	*now = (struct wall_span){
		thread, state, cpu, now->start, .stack = stack,
		.weight = timeline->is_packed ? 0 : SCHED_WEIGHT_OWN,
	};
}

void wall_timeline__wake(struct wall_timeline *timeline, struct wall_thread *thread, u64 time,
			 const struct wall_thread *waker, u32 weight)
{
	struct wall_span *now = &thread->now;

	set_first_state(timeline, thread, WALL__BLOCKED);
	if (now->state == WALL__RUNNING) {
		thread->early_waker = waker;
	} else if (wall_state__is_blocked(now->state)) {
		now->waker = waker;
		if (timeline->is_packed)
			now->weight = weight;
		end_span(timeline, thread, time, WALL__WOKEN);
		if (timeline->is_packed)
			now->weight = 0;
	}
}

void wall_timeline__sample(struct wall_timeline *timeline, struct wall_thread *thread, u64 time,
			   const struct wall_stack *stack, u32 weight)
{
	struct wall_span *now = &thread->now;

	set_first_state(timeline, thread, WALL__RUNNING);
	if (now->state != WALL__RUNNING || time <= now->start)
		return;
	/* The thread has run on, so an early wake-up was for a sleep that never began. */
	thread->early_waker = NULL;
	/* The timer can come between a switch and the stack of the wait. */
	if (thread->nr_held && !thread->has_skipped_sample) {
		thread->has_skipped_sample = true;
	} else if (stack) {
		now->stack = stack;
		now->weight = max(weight, SCHED_WEIGHT_OWN + 1U);
		end_span(timeline, thread, time, WALL__RUNNING);
		now->stack = NULL;
		now->weight = 0;
	}
}

void wall_timeline__move(struct wall_thread *thread, u64 time, int cpu)
{
	if (!wall_state__is_queued(thread->now.state))
		return;
	wall__need_memory(array__make_room(&thread->moves, &thread->max_moves, thread->nr_moves));
	thread->moves[thread->nr_moves++] = (struct wall_move){ time, cpu };
}

void wall_timeline__wait_stack(struct wall_timeline *timeline, struct wall_thread *thread,
			       const struct wall_stack *stack)
{
	for (int i = 0; i < thread->nr_held; i++) {
		if (thread->held[i].state != WALL__UNKNOWN)
			thread->held[i].stack = stack;
	}
	if (thread->now.state == WALL__RUNNING)
		release_held(timeline, thread);
	else
		thread->now.stack = stack;
}

void wall_timeline__waker_stack(struct wall_thread *waker, const struct wall_stack *stack)
{
	struct wall_thread *woken = waker->woken;

	waker->waker_stack = stack;
	if (woken && woken->nr_held && woken->held[woken->nr_held - 1].waker == waker)
		woken->held[woken->nr_held - 1].waker_stack = stack;
}

void wall_timeline__seen(struct wall_timeline *timeline, struct wall_thread *thread, u64 since,
			 enum wall_state state, u32 weight)
{
	struct wall_span *now = &thread->now;
	const struct wall_stack *stack = now->stack;

	if (now->state == WALL__UNDETERMINED || now->state == WALL__UNSEEN) {
		set_first_state(timeline, thread, state);
		now->start = max(now->start, since);
	}
	/* If the thread has run since it answered, the stack is of an earlier wait. */
	if (weight && now->state == state &&
	    now->start <= max(since, timeline->since) + SEEN_SLACK) {
		now->stack = stack;
		now->weight = weight;
	} else if (!now->weight) {
		now->stack = NULL;
	}
}
