// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include "common/array.h"
#include "wall/alloc.h"
#include "wall/schedule.h"

static const enum wall_state states[] = {
	[SCHED_STATE__RUNNING]		= WALL__RUNNING,
	[SCHED_STATE__PREEMPTED]	= WALL__PREEMPTED,
	[SCHED_STATE__WOKEN]		= WALL__WOKEN,
	[SCHED_STATE__THROTTLED]	= WALL__THROTTLED,
	[SCHED_STATE__SLEEP]		= WALL__SLEEP,
	[SCHED_STATE__IO]		= WALL__IO,
	[SCHED_STATE__EXITED]		= WALL__EXITED,
};

void wall_schedule__exit(struct wall_schedule *schedule)
{
	free(schedule->stacks);
}

void wall_schedule__add_stack(struct wall_schedule *schedule, struct queued_stack stack)
{
	wall__need_memory(array__make_room(&schedule->stacks, &schedule->max_stacks,
					   schedule->nr_stacks));
	schedule->stacks[schedule->nr_stacks++] = stack;
}

static void play_stack(struct wall_timeline *timeline, const struct queued_stack *queued)
{
	struct wall_thread *thread = wall_timeline__thread(timeline, queued->tid);

	if (queued->kind == SCHED_STACK__WAIT) {
		wall_timeline__wait_stack(timeline, thread, queued->stack);
	} else if (queued->kind == SCHED_STACK__WAKER) {
		wall_timeline__waker_stack(thread, queued->stack);
	} else if (queued->time >= timeline->since && timeline->since) {
		thread->is_recorded = true;
		wall_timeline__sample(timeline, thread, queued->time, queued->stack,
				      queued->weight);
	}
}

static inline void play_stacks(struct wall_schedule *schedule, u64 until)
{
	while (schedule->nr_played < schedule->nr_stacks &&
	       schedule->stacks[schedule->nr_played].time <= until)
		play_stack(schedule->timeline, &schedule->stacks[schedule->nr_played++]);
}

static struct wall_thread *adopt(struct wall_schedule *schedule, struct packet_thread *known,
				 struct wall_thread *thread)
{
	thread->pid = known->task.pid;
	thread->is_recorded |= known->is_target;
	wall_names__set_comm(schedule->names, thread, known->task.comm);
	known->priv = thread;
	return thread;
}

static inline struct wall_thread *thread_of(struct wall_schedule *schedule,
					    struct packet_thread *known)
{
	int tid;

	if (!known || known->priv)
		return known ? known->priv : NULL;
	/* The tasks outside perf's PID namespace have no id, and are told apart by name. */
	tid = known->task.tid;
	if (tid <= 0)
		tid = -1 - (int)(str_hash(known->task.comm) & 0xffffff);
	return adopt(schedule, known, wall_timeline__thread(schedule->timeline, tid));
}

static void on_switch(struct wall_schedule *schedule, const struct packet_event *event)
{
	struct wall_thread *prev = thread_of(schedule, event->task);
	struct wall_thread *next = thread_of(schedule, event->other);

	if (schedule->histories)
		wall_cpu_histories__switch(schedule->histories, event->cpu, event->time,
					   prev ?: &wall_idle, next ?: &wall_idle);
	if (prev && event->task->is_target)
		wall_timeline__switch_out(schedule->timeline, prev, event->time, event->cpu,
					  states[event->state], NULL);
	if (next && event->other->is_target)
		wall_timeline__switch_in(schedule->timeline, next, event->time, event->cpu,
					 event->value);
}

static void on_wake(struct wall_schedule *schedule, const struct packet_event *event)
{
	struct wall_thread *thread = thread_of(schedule, event->task);
	struct wall_thread *waker = thread_of(schedule, event->other);

	/* The last stack serves again, unless another follows. */
	if (waker && event->value) {
		if (event->time - waker->waker_stack_used >= SCHED_SAME_WAKER)
			waker->waker_stack = NULL;
		waker->waker_stack_used = event->time;
		thread->now.waker_stack = waker->waker_stack;
	}
	wall_timeline__wake(schedule->timeline, thread, event->time,
			    event->state == SCHED_STATE__EXITED ? NULL : waker ?: &wall_interrupt,
			    event->value);
	if (event->state == SCHED_STATE__THROTTLED && thread->now.state == WALL__WOKEN)
		thread->now.state = WALL__THROTTLED;
	if (waker)
		waker->woken = thread;
}

static void on_seen(struct wall_schedule *schedule, const struct packet_event *event, u64 since)
{
	struct wall_thread *thread = thread_of(schedule, event->task);

	/* It has left the target's cgroup, and come back. */
	if (thread->now.state == WALL__EXITED && since > thread->now.start)
		thread = adopt(schedule, event->task,
			       wall_timeline__begin(schedule->timeline, thread->tid, since,
						    WALL__UNSEEN, NULL));
	wall_timeline__seen(schedule->timeline, thread, since, states[event->state], event->value);
}

static void add_gap(struct wall_schedule *schedule, int cpu, u64 start, u64 end)
{
	wall__need_memory(gaps__add(schedule->gaps,
				    (struct gap){ .start = start, .end = end, .cpu = cpu }));
}

static void play_event(struct wall_schedule *schedule, const struct packet_event *event)
{
	struct wall_timeline *timeline = schedule->timeline;
	u64 since = event->time - min(event->age, event->time);

	if (event->type == SCHED_EVENT__SWITCH)
		on_switch(schedule, event);
	else if (event->type == SCHED_EVENT__LOST)
		add_gap(schedule, event->cpu, since, event->time);
	else if (event->type == SCHED_EVENT__PAUSE)
		wall_timeline__pause(timeline, event->time);
	else if (!event->task)
		return;
	else if (event->type == SCHED_EVENT__WAKE)
		on_wake(schedule, event);
	else if (event->type == SCHED_EVENT__MOVE)
		wall_timeline__move(thread_of(schedule, event->task), event->time, event->value);
	else if (event->type == SCHED_EVENT__SEEN)
		on_seen(schedule, event, since);
	else if (event->type == SCHED_EVENT__END)
		/* After an exec, the event has the name of the new program. */
		wall_timeline__end(timeline, wall_timeline__thread(timeline, event->task->task.tid),
				   event->time);
	else
		adopt(schedule, event->task,
		      wall_timeline__begin(timeline, event->task->task.tid, event->time,
					   states[event->state],
					   thread_of(schedule, event->other)));
}

int wall_schedule__play(struct wall_schedule *schedule, const void *packet, size_t size, u64 end)
{
	struct packet_reader *reader = &schedule->packet;
	struct wall_timeline *timeline = schedule->timeline;
	const struct packet_event *event;

	if (!packet_reader__start(reader, packet, size))
		return reader->is_damaged ? -EINVAL : -EPROTO;
	/* A flight recorder drops packets when its memory is full. */
	if (timeline->since && reader->start > schedule->end)
		add_gap(schedule, ANY_CPU, schedule->end, reader->start);
	timeline->since = timeline->since ?: reader->start;
	schedule->end = end;

	while ((event = packet_reader__next(reader)) && event->time <= end && timeline->since) {
		play_stacks(schedule, event->time);
		play_event(schedule, event);
	}
	play_stacks(schedule, ~0ULL);
	schedule->nr_stacks = 0;
	schedule->nr_played = 0;
	return event || reader->is_damaged ? -EINVAL : 0;
}
