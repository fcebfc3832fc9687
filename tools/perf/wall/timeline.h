/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Cuts each thread's life into spans, in each of which it is in one state. The functions take
 * events in the order of time, and pass on each span as it ends.
 */
#ifndef __PERF_WALL_TIMELINE_H
#define __PERF_WALL_TIMELINE_H

#include "sched/gaps.h"
#include "util/hashmap.h"

#define WALL_COMM_LEN 16

enum wall_state {
	WALL__RUNNING,
	/* The two ways to be runnable. */
	WALL__PREEMPTED,
	WALL__WOKEN,
	/* The three ways to be blocked. The last is for a file that does not say which. */
	WALL__SLEEP,
	WALL__IO,
	WALL__BLOCKED,
	/* Records are missing. */
	WALL__UNKNOWN,
	WALL__NR_STATES,
	/* No span has the rest. The thread exists, and its next record will tell its state. */
	WALL__UNDETERMINED = WALL__NR_STATES,
	/* Nothing has yet shown that it exists while the events are on. */
	WALL__UNSEEN,
	WALL__EXITED,
};

struct wall_span {
	struct wall_thread		*thread;
	enum wall_state			state;
	/* The CPU that it ran on or waited for, or -1. */
	int				cpu;
	u64				start, end;
	/* For a wait: its stack when it left the CPU, or NULL. */
	const struct wall_stack		*stack;
	/* Whose wake-up ended a blocked span or began a woken one, or NULL. */
	const struct wall_thread	*waker;
};

typedef void wall_span_fn(void *ctx, const struct wall_span *span);

struct wall_thread {
	int			pid, tid;
	/* Its name: safe to print, and as it was recorded. */
	const char		*comm;
	char			raw_comm[WALL_COMM_LEN];
	/* If not, the file has only its switches with recorded threads, and it gets no spans. */
	bool			is_recorded;
	/* A switch-out has both a sample and a record, and only the sample has come so far. */
	bool			is_leaving;
	/* The span that has not ended yet. */
	struct wall_span	now;
	/* Who woke it while it was still on its way off the CPU. */
	const struct wall_thread *early_waker;
	struct wall_thread	*next;

	/* For the use of whoever gets the spans. @shown_comm is its name in the latest of them. */
	u64			time[WALL__NR_STATES], nr_samples;
	const char		*shown_comm;
};

struct wall_timeline {
	struct hashmap		by_tid;
	/* A list of all threads, which stay in it after their exit. */
	struct wall_thread	*threads;
	const struct gaps	*gaps;
	wall_span_fn		*emit;
	void			*ctx;
	/* The caller sets these three. Since when the events are on, or 0 while they are off. */
	u64			since;
	/* The file is of whole CPUs; it has wake-ups. */
	bool			records_all, has_wakeups;
	bool			has_paused;
};

/* In place of a thread, as a waker or a preemptor. */
extern const struct wall_thread wall_idle, wall_interrupt;

static inline bool wall_state__is_runnable(enum wall_state state)
{
	return state == WALL__PREEMPTED || state == WALL__WOKEN;
}

static inline bool wall_state__is_blocked(enum wall_state state)
{
	return state >= WALL__SLEEP && state <= WALL__BLOCKED;
}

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

void wall_timeline__switch_in(struct wall_timeline *timeline, struct wall_thread *thread, u64 time,
			      int cpu);
/* @state is the thread's from then on, and may be WALL__EXITED. */
void wall_timeline__switch_out(struct wall_timeline *timeline, struct wall_thread *thread, u64 time,
			       int cpu, enum wall_state state, const struct wall_stack *stack);
void wall_timeline__wake(struct wall_timeline *timeline, struct wall_thread *thread, u64 time,
			 const struct wall_thread *waker);
/* A timer's sample shows the thread running. */
void wall_timeline__sample(struct wall_timeline *timeline, struct wall_thread *thread, u64 time);

#endif /* __PERF_WALL_TIMELINE_H */
