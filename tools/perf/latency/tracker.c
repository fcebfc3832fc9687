// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/time64.h>
#include "latency/tracker.h"
#include "common/array.h"
#include "sched/cycle-speed.h"

/* A thread can still be sampled on its way out, after the record that says it has left. */
#define LEAVING_TIME		(50ULL * NSEC_PER_USEC)

struct tracked_cpu {
	/* In one of the tracker's two lists, while it has a thread. */
	struct list_head	node;
	struct active_thread	*thread;
	struct cpu_scopes	scopes;
	/* The time of the latest record that showed who runs, and how long a sample stands for. */
	u64			last, span;
	/* Without a record by @deadline, its thread has stopped: at @reset_at, if that is set. */
	u64			deadline, reset_at;
	/* Its thread has no deadline, and runs until a switch. */
	bool			awaits_switch;
	/* It was busy at a loss, and has had no record since. */
	bool			is_unknown;

	/* The last thread to switch out or exit. */
	u32			left_tid;
	u64			left_at;

	struct cycle_speed	speed;
};

void tracker__init(struct tracker *tracker, bool has_switches, u64 period)
{
	*tracker = (struct tracker){ .has_switches = has_switches, .period = period };
	parallelism__init(&tracker->counts);
	INIT_LIST_HEAD(&tracker->expiring);
	INIT_LIST_HEAD(&tracker->awaiting_switch);
}

void tracker__exit(struct tracker *tracker)
{
	for (size_t i = 0; i < tracker->capacity; i++) {
		if (!tracker->cpus[i])
			continue;
		parallelism__put(&tracker->counts, tracker->cpus[i]->thread);
		free(tracker->cpus[i]->scopes.users);
		free(tracker->cpus[i]);
	}
	free(tracker->cpus);
	parallelism__exit(&tracker->counts);
}

static struct tracked_cpu *add_cpu(struct tracker *tracker, u32 id)
{
	if (!array__make_room(&tracker->cpus, &tracker->capacity, id))
		return NULL;
	tracker->cpus[id] = calloc(1, sizeof(struct tracked_cpu));
	if (tracker->cpus[id]) {
		INIT_LIST_HEAD(&tracker->cpus[id]->node);
		tracker->cpus[id]->span = tracker->period;
		tracker->nr_cpus++;
	}
	return tracker->cpus[id];
}

/* Here and in start_at(), @time and @span are as for parallelism__add(). */
static void stop_at(struct tracker *tracker, struct tracked_cpu *cpu, u64 time, u64 span)
{
	if (!cpu->thread)
		return;
	parallelism__add(&tracker->counts, &cpu->scopes, cpu->thread, THREAD__STOPS, time, span);
	parallelism__put(&tracker->counts, cpu->thread);
	list_del_init(&cpu->node);
	cpu->thread = NULL;
}

/*
 * The CPU's thread, if it has one, has stopped, but no record says when. Inlined in expire(),
 * this would slow down every sample.
 */
static noinline void stop_at_estimate(struct tracker *tracker, struct tracked_cpu *cpu)
{
	stop_at(tracker, cpu, cpu->reset_at ?: cpu->last, cpu->reset_at ? EXACT : cpu->span);
}

static inline void expire(struct tracker *tracker, u64 now)
{
	while (!list_empty(&tracker->expiring)) {
		struct tracked_cpu *cpu = list_first_entry(&tracker->expiring, struct tracked_cpu,
							   node);

		if (cpu->deadline >= now)
			break;
		stop_at_estimate(tracker, cpu);
	}
}

/* Moves the tracker's time on to @now, and returns the CPU; or NULL if memory is short. */
static inline struct tracked_cpu *cpu_at(struct tracker *tracker, u32 id, u64 now)
{
	struct tracked_cpu *cpu = id < tracker->capacity ? tracker->cpus[id] : NULL;

	expire(tracker, now);
	cpu = cpu ?: add_cpu(tracker, id);
	tracker->counts.out_of_memory |= !cpu;
	return cpu;
}

/* The deadline of a period and a half allows for jitter, but not for a missing sample. */
static void start_expiry(struct tracker *tracker, struct tracked_cpu *cpu, u64 now)
{
	cpu->awaits_switch = false;
	cpu->deadline = now + max(cpu->span, tracker->period) * 3 / 2;
	list_move_tail(&cpu->node, &tracker->expiring);
}

static void set_unknown(struct tracker *tracker, struct tracked_cpu *cpu, u64 time)
{
	if (!cpu->is_unknown && !tracker->nr_unknown++)
		tracker->unknown_since = time;
	cpu->is_unknown = true;
}

static inline void set_known(struct tracker *tracker, struct tracked_cpu *cpu)
{
	if (cpu->is_unknown) {
		cpu->is_unknown = false;
		tracker->nr_unknown--;
	}
}

/* A record at @now has shown that the CPU's thread is the right one. */
static inline void confirm(struct tracker *tracker, struct tracked_cpu *cpu, u64 now)
{
	set_known(tracker, cpu);
	cpu->last = now;
	cpu->reset_at = 0;
	if (!cpu->thread)
		return;
	if (!tracker->has_switches) {
		start_expiry(tracker, cpu, now);
		return;
	}
	cpu->awaits_switch = true;
	list_move(&cpu->node, &tracker->awaiting_switch);
}

static bool is_running(const struct tracked_cpu *cpu, struct scoped_tid who)
{
	return cpu->thread && cpu->thread->who.tid == who.tid &&
	       cpu->thread->who.scope == who.scope;
}

static void start_at(struct tracker *tracker, struct tracked_cpu *cpu, struct scoped_tid who,
		     u64 time, u64 span)
{
	cpu->thread = who.tid ? parallelism__get(&tracker->counts, who) : NULL;
	if (cpu->thread)
		parallelism__add(&tracker->counts, &cpu->scopes, cpu->thread, THREAD__STARTS, time,
				 span);
}

/* @who is found running, with no record of when it started or when the last thread stopped. */
static void observe(struct tracker *tracker, struct tracked_cpu *cpu, u64 now,
		    struct scoped_tid who, u64 span)
{
	u64 elapsed = now - min(now, cpu->last);

	if (!cpu->awaits_switch && (cpu->reset_at ? now > cpu->deadline : elapsed > span * 3 / 2))
		stop_at_estimate(tracker, cpu);
	if (is_running(cpu, who))
		return;

	/* One thread took over from the other, which must leave no hole or overlap in a count. */
	if (cpu->thread && !cpu->reset_at &&
	    (elapsed < span * 3 / 4 || (who.tid && cpu->thread->who.scope == who.scope))) {
		u64 between = now - min(elapsed / 2, span);

		stop_at(tracker, cpu, between, EXACT);
		start_at(tracker, cpu, who, between, EXACT);
		return;
	}
	if (cpu->awaits_switch && elapsed > span * 3 / 2)
		stop_at(tracker, cpu, now - span / 2, EXACT);
	else
		stop_at_estimate(tracker, cpu);
	start_at(tracker, cpu, who, now, span);
}

static inline void sample(struct tracker *tracker, struct tracked_cpu *cpu, u64 time,
			  struct scoped_tid who, u64 span)
{
	if (who.tid == cpu->left_tid && time - cpu->left_at < LEAVING_TIME &&
	    !is_running(cpu, who))
		return;
	span = max_t(u64, 1, min(span, tracker->period * MAX_SPAN_PERIODS));
	if (!is_running(cpu, who) || time - cpu->last > span * 3 / 2)
		observe(tracker, cpu, time, who, span);
	cpu->span = span;
	confirm(tracker, cpu, time);
}

void tracker__sample(struct tracker *tracker, u32 id, u64 time, struct scoped_tid who, u64 span)
{
	struct tracked_cpu *cpu = cpu_at(tracker, id, time);

	if (cpu)
		sample(tracker, cpu, time, who, span);
}

void tracker__cycles(struct tracker *tracker, u32 id, u64 time, struct scoped_tid who, u64 cycles)
{
	struct tracked_cpu *cpu = cpu_at(tracker, id, time);
	double span;

	if (!cpu || !cycles)
		return;
	span = cycle_speed__span(&cpu->speed, &tracker->ns_per_cycle, time, cycles, !who.tid);
	sample(tracker, cpu, time, who, span >= 1 ? (u64)(s64)span : tracker->period);
}

void tracker__switch_in(struct tracker *tracker, u32 id, u64 time, struct scoped_tid who)
{
	struct tracked_cpu *cpu = cpu_at(tracker, id, time);

	if (!cpu)
		return;
	if (cpu->thread && !cpu->awaits_switch)
		stop_at_estimate(tracker, cpu);
	stop_at(tracker, cpu, time, EXACT);
	start_at(tracker, cpu, who, time, EXACT);
	confirm(tracker, cpu, time);
}

static void leave(struct tracker *tracker, struct tracked_cpu *cpu, u64 time, u32 tid)
{
	stop_at(tracker, cpu, time, EXACT);
	confirm(tracker, cpu, time);
	cpu->left_tid = tid;
	cpu->left_at = time;
}

void tracker__switch_out(struct tracker *tracker, u32 id, u64 time, struct scoped_tid who)
{
	struct tracked_cpu *cpu = cpu_at(tracker, id, time);

	if (!cpu)
		return;
	/* The last switch of a thread that has exited has the tid -1. */
	if ((s32)who.tid != -1 && !(cpu->thread && cpu->thread->who.tid == who.tid))
		observe(tracker, cpu, time, who, cpu->span);
	leave(tracker, cpu, time, who.tid);
}

void tracker__thread_exit(struct tracker *tracker, u32 id, u64 time, u32 tid)
{
	struct tracked_cpu *cpu = cpu_at(tracker, id, time);

	if (!cpu)
		return;
	set_known(tracker, cpu);
	if (cpu->thread && cpu->thread->who.tid == tid)
		leave(tracker, cpu, time, tid);
}

void tracker__gap(struct tracker *tracker, u32 id, u64 from, u64 to, u64 nr_lost)
{
	struct tracked_cpu *cpu = cpu_at(tracker, id, from);
	u64 start = from + tracker->period / 2, end = to - min(to, tracker->period);

	if (!cpu || start >= end)
		return;
	/* The thread's switch-out may be among the lost records. */
	if (cpu->thread)
		set_unknown(tracker, cpu, from);
	stop_at_estimate(tracker, cpu);

	/* With few records lost, the CPU was mostly idle, and they were at one end or the other. */
	if (nr_lost < (end - start) / tracker->period / 2) {
		u64 busy = nr_lost * tracker->period;

		parallelism__add_gap(&tracker->counts, start, start + busy, GAP__LOSING);
		parallelism__add_gap(&tracker->counts, start + busy, end - busy, GAP__MOSTLY_IDLE);
		start = end - busy;
	}
	parallelism__add_gap(&tracker->counts, start, end, GAP__LOSING);
}

/*
 * Each thread stops at the reset, unless it is seen again by its deadline. In that case it ran
 * on, so that the first samples after the reset are not weighed as if they ran alone.
 */
void tracker__reset(struct tracker *tracker, u64 time)
{
	struct tracked_cpu *cpu, *next;

	expire(tracker, time);
	list_for_each_entry(cpu, &tracker->expiring, node) {
		if (!cpu->reset_at && time < cpu->last + cpu->span / 2)
			cpu->reset_at = time;
	}
	list_for_each_entry_safe(cpu, next, &tracker->awaiting_switch, node) {
		cpu->reset_at = time;
		set_unknown(tracker, cpu, time);
		start_expiry(tracker, cpu, time);
	}
}

u32 tracker__parallelism(struct tracker *tracker, u32 id, u64 time, struct scoped_tid who)
{
	u64 ahead = time + LOOKAHEAD_PERIODS * tracker->period;
	const struct tracked_cpu *cpu = id == NO_CPU ? NULL : cpu_at(tracker, id, ahead);

	if (!cpu)
		expire(tracker, ahead);
	return parallelism__count(&tracker->counts, time, who, cpu ? &cpu->scopes : NULL,
				  tracker->nr_cpus);
}

void tracker__finish(struct tracker *tracker, u64 time)
{
	expire(tracker, UINT64_MAX);
	parallelism__advance(&tracker->counts, time);
}
