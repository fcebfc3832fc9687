/* SPDX-License-Identifier: GPL-2.0 */
/* Cuts each thread's life into spans of one state. It takes plain values, in time order. */
#ifndef __PERF_WALL_TIMELINE_H
#define __PERF_WALL_TIMELINE_H

#include <linux/types.h>
#include <stdbool.h>
#include "util/hashmap.h"

#define WALL_COMM_LEN 16

struct wall_gaps;
struct wall_stack;

enum wall_state {
	WALL__RUNNING,
	/* Runnable. */
	WALL__PREEMPTED,
	WALL__WOKEN,
	/* Blocked. The last is for when the file does not say how. */
	WALL__SLEEP,
	WALL__IO,
	WALL__BLOCKED,
	WALL__UNKNOWN,
	WALL__NR_STATES,
	/* No span has these. Its first record will tell what an unsettled thread was doing. */
	WALL__UNDETERMINED = WALL__NR_STATES,
	WALL__UNSEEN,
	WALL__EXITED,
};

struct wall_span {
	struct wall_thread		*thread;
	enum wall_state			state;
	/* Where it ran or queued, or -1. */
	int				cpu;
	u64				start, end;
	/* Where it left the CPU. */
	const struct wall_stack		*stack;
	/* Who ended a block, or began a wait as woken. */
	const struct wall_thread	*waker;
};

struct wall_thread {
	int			pid, tid;
	const char		*comm;
	char			raw_comm[WALL_COMM_LEN];
	/* Else the file has only those of its switches that another thread shares. */
	bool			is_recorded;
	/* A switch has both a sample and a record, and the first has come. */
	bool			is_leaving;
	/* The span that has not ended yet. */
	struct wall_span	now;
	/* A wake-up may come before the switch-out that it undoes. */
	const struct wall_thread *early_waker;
	struct wall_thread	*next;

	/* For those who get the spans. */
	u64			time[WALL__NR_STATES], nr_samples;
	const char		*shown_comm;
};

struct wall_timeline {
	struct hashmap		by_tid;
	/* Those that have exited too. */
	struct wall_thread	*threads;
	const struct wall_gaps	*gaps;
	/* Since when events are on; 0 if they are not. */
	u64			since;
	bool			records_all, has_wakeups, has_paused;
	void			(*emit)(void *ctx, const struct wall_span *span);
	void			*ctx;
};

/* Stand-ins for a waker or a holder of the CPU. */
extern const struct wall_thread wall_idle, wall_interrupt;

static inline bool wall_state__is_runnable(enum wall_state state)
{
	return state == WALL__PREEMPTED || state == WALL__WOKEN;
}

static inline bool wall_state__is_blocked(enum wall_state state)
{
	return state >= WALL__SLEEP && state <= WALL__BLOCKED;
}

const char *wall_state__name(enum wall_state state);

void wall_timeline__init(struct wall_timeline *timeline);
void wall_timeline__exit(struct wall_timeline *timeline);
/* Makes it if need be. */
struct wall_thread *wall_timeline__thread(struct wall_timeline *timeline, int tid);
/* A thread that begins now, in @state. Any other with that id has ended. */
struct wall_thread *wall_timeline__begin(struct wall_timeline *timeline, int tid, u64 time,
					 enum wall_state state, const struct wall_thread *parent);
/* Ends every span: the events were disabled, or the file is over. */
void wall_timeline__pause(struct wall_timeline *timeline, u64 time);

void wall_timeline__switch_in(struct wall_timeline *timeline, struct wall_thread *thread, u64 time,
			      int cpu);
/* @state is what it is in from now on, and may be WALL__EXITED. */
void wall_timeline__switch_out(struct wall_timeline *timeline, struct wall_thread *thread, u64 time,
			       int cpu, enum wall_state state, const struct wall_stack *stack);
void wall_timeline__wake(struct wall_timeline *timeline, struct wall_thread *thread, u64 time,
			 const struct wall_thread *waker);
void wall_timeline__sample(struct wall_timeline *timeline, struct wall_thread *thread, u64 time);

#endif /* __PERF_WALL_TIMELINE_H */
