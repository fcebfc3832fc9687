/* SPDX-License-Identifier: GPL-2.0 */
/* A thread, and the spans of its life, in each of which it is in one state. */
#ifndef __PERF_WALL_THREAD_H
#define __PERF_WALL_THREAD_H

#include <linux/types.h>
#include "sched/program.h"
#include "wall/stack.h"

#define WALL_COMM_LEN	16
#define WALL_MAX_HELD	4

enum wall_state {
	WALL__RUNNING,
	/* The three ways to be runnable. In the last, a cgroup's quota keeps it from any CPU. */
	WALL__PREEMPTED,
	WALL__WOKEN,
	WALL__THROTTLED,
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

/* A runnable thread waited for @cpu until then, and was moved to another. */
struct wall_move {
	u64	until;
	int	cpu;
};

struct wall_span {
	struct wall_thread		*thread;
	enum wall_state			state;
	/* The CPU that it ran on or last waited for, or -1. */
	int				cpu;
	u64				start, end;
	/* That of the wait, or of the CPU sample that ends a run; or NULL. */
	const struct wall_stack		*stack;
	/* What the stack stands for; see SCHED_WEIGHT_OWN. */
	u32				weight;
	/* Whose wake-up ended a blocked span or began a woken one, and from where; or NULL. */
	const struct wall_thread	*waker;
	const struct wall_stack		*waker_stack;
};

typedef void wall_span_fn(void *ctx, const struct wall_span *span);

/* What sums.c and roles.c gather. */
struct wall_totals {
	u64				time[WALL__NR_STATES];
	/* Parts of that: waking an idle CPU; blocked until a task woke it. */
	u64				idle_exit, for_task;
	struct wall_span		longest;
	/* The stack in which it spent the most time, that time, and its time in any lock. */
	const struct wall_stack		*main_stack;
	u64				in_main_stack, in_locks;
	/* For each state, its last row in each of two tables. */
	struct wall_row			*last_rows[2][WALL__NR_STATES];
	/* How much it matters to a reader. */
	u64				score;
	/* It is one of many that only wait for work, or stands for those. */
	bool				is_idle;
};

struct wall_thread {
	int			pid, tid;
	/* Its name: safe to print, and as it was recorded. */
	const char		*comm;
	char			raw_comm[WALL_COMM_LEN];
	/*
	 * Two stand-ins, with the id 0: for all threads of its name, but for any numbers in it;
	 * and for those of them that do the same work. The second is itself if no other does.
	 */
	struct wall_thread	*group, *role;
	/* In a stand-in: how many threads it is for, and the first. */
	size_t			nr_members;
	struct wall_thread	*first;

	/* If not, the file has only its switches with recorded threads, and it gets no spans. */
	bool			is_recorded;
	/* A switch-out has both a sample and a record, and only the sample has come so far. */
	bool			is_leaving;
	/* The span that has not ended yet; and if that is a wait for a CPU, its moves. */
	struct wall_span	now;
	struct wall_move	*moves;
	size_t			nr_moves, max_moves;
	/* The spans of its last wait, until their stack has come. */
	struct wall_span	held[WALL_MAX_HELD];
	int			nr_held;
	bool			has_skipped_sample;
	/* Who woke it while it was still on its way off the CPU. */
	const struct wall_thread *early_waker;
	/* Whom it has last woken; its last stack as a waker, and when that last served. */
	struct wall_thread	*woken;
	const struct wall_stack	*waker_stack;
	u64			waker_stack_used;
	struct wall_thread	*next;

	/* For the use of whoever gets the spans. @shown_comm is its name in the latest of them. */
	const char		*shown_comm;
	struct wall_totals	totals;
	void			*priv;
};

/* In place of a thread, as a waker or a preemptor. */
extern const struct wall_thread wall_idle, wall_interrupt;

/* A throttled thread is runnable too, but no other keeps it from a CPU. */
static inline bool wall_state__is_queued(enum wall_state state)
{
	return state == WALL__PREEMPTED || state == WALL__WOKEN;
}

static inline bool wall_state__is_runnable(enum wall_state state)
{
	return wall_state__is_queued(state) || state == WALL__THROTTLED;
}

static inline bool wall_state__is_blocked(enum wall_state state)
{
	return state >= WALL__SLEEP && state <= WALL__BLOCKED;
}

/* As JSON has it. */
static inline const char *wall_state__name(enum wall_state state)
{
	static const char *const names[WALL__NR_STATES] = {
		"running", "preempted", "woken", "throttled", "sleep", "io", "blocked", "unknown",
	};

	return names[state];
}

/* The frame, or the slice, that stands for a state in a picture. */
static inline const char *wall_state__frame(enum wall_state state)
{
	static const char *const frames[WALL__NR_STATES] = {
		"[running]", "[runnable: preempted]", "[runnable: woken]", "[runnable: throttled]",
		"[blocked: sleep]", "[blocked: io]", "[blocked]", "[unknown]",
	};

	return frames[state];
}

static inline u64 wall_span__length(const struct wall_span *span)
{
	return span->end - span->start;
}

static inline bool wall_thread__is_task(const struct wall_thread *thread)
{
	return thread && thread != &wall_interrupt && thread != &wall_idle;
}

/* A moment of the @ns from @start: always the same one, but with no relation to any rhythm. */
static inline u64 wall__any_moment(u64 start, u64 ns)
{
	u64 mixed = start * 0x9e3779b97f4a7c15ULL;

	return start + ((mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15ULL >> 16) % (ns ?: 1);
}

/* It takes NULL too. Idle and an interrupt are their own groups. */
static inline const struct wall_thread *wall_thread__group(const struct wall_thread *thread)
{
	return thread && thread->group ? thread->group : thread;
}

/* Its time in the states from @first to @last. */
static inline u64 wall_thread__time(const struct wall_thread *thread, enum wall_state first,
				    enum wall_state last)
{
	u64 ns = 0;

	for (enum wall_state state = first; state <= last; state++)
		ns += thread->totals.time[state];
	return ns;
}

static inline u64 wall_thread__lifetime(const struct wall_thread *thread)
{
	return wall_thread__time(thread, WALL__RUNNING, WALL__UNKNOWN);
}

static inline u64 wall_thread__busy_time(const struct wall_thread *thread)
{
	return wall_thread__time(thread, WALL__RUNNING, WALL__THROTTLED) +
	       thread->totals.time[WALL__IO];
}

#endif /* __PERF_WALL_THREAD_H */
