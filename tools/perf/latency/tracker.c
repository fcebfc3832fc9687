// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/time64.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include "latency/tracker.h"

/* A thread can still be sampled on its way out, after the record that says it has left. */
#define LEAVING_TIME		(50ULL * NSEC_PER_USEC)
/* 200 MHz. What looks slower than that has been sleeping between its samples. */
#define MAX_NS_PER_CYCLE	5.0

struct tracked_cpu {
	struct list_head	node;
	struct active_thread		*thread;
	struct cpu_scopes	cpu;
	/* The latest evidence of who runs, and how much time it stands for. */
	u64			last, span;
	/* For a expiring cpu: when it runs out, and a reset that it cannot then outlast. */
	u64			deadline, reset_at;
	bool			awaits_switch;
	/* A loss took its thread away, and no record of the cpu has come since. */
	bool			is_unknown;

	u32			left_tid;
	u64			left_at;

	u64			last_cycles_at;
	double			last_ratio, ns_per_cycle;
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
	for (u32 i = 0; i < tracker->capacity; i++) {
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
	if (id >= tracker->capacity) {
		u32 capacity = 2 * id + 1;
		struct tracked_cpu **cpus = reallocarray(tracker->cpus, capacity, sizeof(void *));

		if (!cpus)
			return NULL;
		memset(cpus + tracker->capacity, 0,
		       (capacity - tracker->capacity) * sizeof(void *));
		tracker->cpus = cpus;
		tracker->capacity = capacity;
	}
	tracker->cpus[id] = calloc(1, sizeof(struct tracked_cpu));
	if (tracker->cpus[id]) {
		INIT_LIST_HEAD(&tracker->cpus[id]->node);
		tracker->cpus[id]->span = tracker->period;
		tracker->nr_cpus++;
	}
	return tracker->cpus[id];
}

static void clear_thread(struct tracker *tracker, struct tracked_cpu *cpu)
{
	parallelism__put(&tracker->counts, cpu->thread);
	list_del_init(&cpu->node);
	cpu->thread = NULL;
}

static void stop_at(struct tracker *tracker, struct tracked_cpu *cpu, u64 time)
{
	if (cpu->thread)
		parallelism__add(&tracker->counts, &cpu->scopes, cpu->thread, THREAD__STOPS, time);
	clear_thread(tracker, cpu);
}

/* Its thread has gone, but no record says when. */
static void stop_at_estimate(struct tracker *tracker, struct tracked_cpu *cpu)
{
	if (cpu->reset_at) {
		stop_at(tracker, cpu, cpu->reset_at);
		return;
	}
	parallelism__add_estimate(&tracker->counts, &cpu->scopes, cpu->thread, THREAD__STOPS, cpu->last,
			   cpu->span);
	clear_thread(tracker, cpu);
}

static inline void expire(struct tracker *tracker, u64 now)
{
	while (!list_empty(&tracker->expiring)) {
		struct tracked_cpu *cpu = list_first_entry(&tracker->expiring, struct tracked_cpu, node);

		if (cpu->deadline >= now)
			break;
		stop_at_estimate(tracker, cpu);
	}
}

/* NULL if memory is short. */
static inline struct tracked_cpu *cpu_at(struct tracker *tracker, u32 id, u64 now)
{
	struct tracked_cpu *cpu = id < tracker->capacity ? tracker->cpus[id] : NULL;

	expire(tracker, now);
	cpu = cpu ?: add_cpu(tracker, id);
	tracker->counts.out_of_memory |= !cpu;
	return cpu;
}

/* A period and a half: late enough for jitter, and too early for the sample after. */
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

static void start_at(struct tracker *tracker, struct tracked_cpu *cpu, struct scoped_tid who, u64 time)
{
	cpu->thread = who.tid ? parallelism__get(&tracker->counts, who) : NULL;
	if (cpu->thread)
		parallelism__add(&tracker->counts, &cpu->scopes, cpu->thread, THREAD__STARTS, time);
}

/* @who is found running, with no record of when it began. */
static void observe(struct tracker *tracker, struct tracked_cpu *cpu, u64 now, struct scoped_tid who, u64 span)
{
	u64 gap = now - min(now, cpu->last);

	if (cpu->thread && !cpu->awaits_switch &&
	    (cpu->reset_at ? now > cpu->deadline : gap > span * 3 / 2))
		stop_at_estimate(tracker, cpu);
	if (is_running(cpu, who))
		return;

	/* Within a scope, a change of thread must leave neither a hole nor an overlap. */
	if (cpu->thread && !cpu->reset_at &&
	    (gap < span * 3 / 4 || (who.tid && cpu->thread->who.scope == who.scope))) {
		u64 between = now - min(gap / 2, span);

		stop_at(tracker, cpu, between);
		start_at(tracker, cpu, who, between);
		return;
	}
	if (cpu->thread && cpu->awaits_switch && gap > span * 3 / 2)
		stop_at(tracker, cpu, now - span / 2);
	else if (cpu->thread)
		stop_at_estimate(tracker, cpu);

	cpu->thread = who.tid ? parallelism__get(&tracker->counts, who) : NULL;
	if (cpu->thread)
		parallelism__add_estimate(&tracker->counts, &cpu->scopes, cpu->thread, THREAD__STARTS, now,
				   span);
}

static inline void sample(struct tracker *tracker, struct tracked_cpu *cpu, u64 time, struct scoped_tid who,
			  u64 span)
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

/*
 * The kernel varies the period to keep the frequency, so after idle a sample stands
 * for far less than the usual time. Three evenly paced samples give the clock speed.
 */
static void learn_speed(struct tracker *tracker, struct tracked_cpu *cpu, double ratio, bool is_idle)
{
	if (!is_idle && ratio > 0 && ratio < MAX_NS_PER_CYCLE &&
	    fabs(ratio - cpu->last_ratio) < ratio / 16) {
		cpu->ns_per_cycle = ratio;
		tracker->ns_per_cycle = ratio;
	}
	cpu->last_ratio = ratio;
}

void tracker__cycles(struct tracker *tracker, u32 id, u64 time, struct scoped_tid who, u64 cycles)
{
	struct tracked_cpu *cpu = cpu_at(tracker, id, time);
	double count = (double)(s64)min_t(u64, cycles, 1ULL << 60), gap, span;

	if (!cpu || !cycles)
		return;
	gap = (double)(s64)(time - cpu->last_cycles_at);
	cpu->last_cycles_at = time;
	span = cpu->ns_per_cycle * count;
	if (fabs(gap - span) < gap / 16) {
		cpu->last_ratio = 0;
	} else {
		learn_speed(tracker, cpu, gap / count, !who.tid);
		span = (cpu->ns_per_cycle ?: tracker->ns_per_cycle) * count;
	}
	sample(tracker, cpu, time, who, span >= 1 ? (u64)(s64)span : tracker->period);
}

void tracker__switch_in(struct tracker *tracker, u32 id, u64 time, struct scoped_tid who)
{
	struct tracked_cpu *cpu = cpu_at(tracker, id, time);

	if (!cpu)
		return;
	if (cpu->thread && !cpu->awaits_switch)
		stop_at_estimate(tracker, cpu);
	stop_at(tracker, cpu, time);
	start_at(tracker, cpu, who, time);
	confirm(tracker, cpu, time);
}

static void leave(struct tracker *tracker, struct tracked_cpu *cpu, u64 time, u32 tid)
{
	stop_at(tracker, cpu, time);
	confirm(tracker, cpu, time);
	cpu->left_tid = tid;
	cpu->left_at = time;
}

void tracker__switch_out(struct tracker *tracker, u32 id, u64 time, struct scoped_tid who)
{
	struct tracked_cpu *cpu = cpu_at(tracker, id, time);

	if (!cpu)
		return;
	/* At its very end, a thread has no id any more. */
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
	/* Its switch-out may be among the lost. */
	if (cpu->thread) {
		set_unknown(tracker, cpu, from);
		stop_at_estimate(tracker, cpu);
	}

	/* If it was idle for most of the silence, the records were lost at one end of that. */
	if (nr_lost < (end - start) / tracker->period / 2) {
		parallelism__add_gap(&tracker->counts, start, start + nr_lost * tracker->period);
		start = end - nr_lost * tracker->period;
	}
	parallelism__add_gap(&tracker->counts, start, end);
}

/*
 * Each thread's time ends here. If one is seen again within a period, though, it
 * did run meanwhile, and the first samples after the reset are not weighed as alone.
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
