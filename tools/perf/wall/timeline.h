/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Cuts each thread's life into spans, in each of which it is in one state. The functions take
 * events in the order of time, and pass on each span as it ends.
 */
#ifndef __PERF_WALL_TIMELINE_H
#define __PERF_WALL_TIMELINE_H

#include "sched/gaps.h"
#include "util/hashmap.h"
#include "wall/thread.h"

struct wall_timeline {
	struct hashmap		by_tid;
	/* A list of all threads, which stay in it after their exit. */
	struct wall_thread	*threads;
	const struct gaps	*gaps;
	wall_span_fn		*emit;
	void			*ctx;
	/* The caller sets these four. Since when the events are on, or 0 while they are off. */
	u64			since;
	/* The file is of whole CPUs; it has wake-ups. */
	bool			records_all, has_wakeups;
	/* It has packets: a wait's stack comes after the wait, and roll calls find all threads. */
	bool			is_packed;
	bool			has_paused;
};

/* Time in the sorted @gaps becomes WALL__UNKNOWN. */
void wall_timeline__init(struct wall_timeline *timeline, const struct gaps *gaps,
			 wall_span_fn *take, void *ctx);
void wall_timeline__exit(struct wall_timeline *timeline);
/* Finds the thread, or adds it. */
struct wall_thread *wall_timeline__thread(struct wall_timeline *timeline, int tid);
/* Adds a thread that begins at @time, in @state. Any earlier one with that id has ended. */
struct wall_thread *wall_timeline__begin(struct wall_timeline *timeline, int tid, u64 time,
					 enum wall_state state, const struct wall_thread *parent);
/* Ends every span: the events were disabled, or the file is over. */
void wall_timeline__pause(struct wall_timeline *timeline, u64 time);

/* In these two, @weight is that of the wait that ends. Only a packed file needs it. */
void wall_timeline__switch_in(struct wall_timeline *timeline, struct wall_thread *thread, u64 time,
			      int cpu, u32 weight);
void wall_timeline__wake(struct wall_timeline *timeline, struct wall_thread *thread, u64 time,
			 const struct wall_thread *waker, u32 weight);
/* @state is the thread's from then on, and may be WALL__EXITED. */
void wall_timeline__switch_out(struct wall_timeline *timeline, struct wall_thread *thread, u64 time,
			       int cpu, enum wall_state state, const struct wall_stack *stack);
/* A timer's sample shows the thread running. With a stack, it ends a span of that @weight. */
void wall_timeline__sample(struct wall_timeline *timeline, struct wall_thread *thread, u64 time,
			   const struct wall_stack *stack, u32 weight);

/* The rest is for packed files. The thread has been waiting for @cpu, and is moved to another. */
void wall_timeline__move(struct wall_thread *thread, u64 time, int cpu);
/* The stack of the wait that the thread has just come back from, or that a roll call found. */
void wall_timeline__wait_stack(struct wall_timeline *timeline, struct wall_thread *thread,
			       const struct wall_stack *stack);
/* The stack with which @waker has just woken a thread. */
void wall_timeline__waker_stack(struct wall_thread *waker, const struct wall_stack *stack);
/* A roll call has found the thread in @state since that time. */
void wall_timeline__seen(struct wall_timeline *timeline, struct wall_thread *thread, u64 since,
			 enum wall_state state, u32 weight);
/* The thread is no longer recorded. */
void wall_timeline__end(struct wall_timeline *timeline, struct wall_thread *thread, u64 time);

#endif /* __PERF_WALL_TIMELINE_H */
