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

struct lane {
	struct list_head	node;
	struct runner		*runner;
	struct census_cpu	cpu;
	/* The latest evidence of who runs, and how much time it stands for. */
	u64			last, span;
	/* For a fading lane: when it runs out, and a reset that it cannot then outlast. */
	u64			deadline, cut;
	bool			is_held;
	/* A loss took its thread away, and no record of the lane has come since. */
	bool			is_unknown;

	u32			left_tid;
	u64			left_at;

	u64			last_cycles_at;
	double			last_ratio, ns_per_cycle;
};

void tracker__init(struct tracker *tracker, bool has_switches, u64 period)
{
	*tracker = (struct tracker){ .has_switches = has_switches, .period = period };
	census__init(&tracker->census);
	INIT_LIST_HEAD(&tracker->fading);
	INIT_LIST_HEAD(&tracker->held);
}

void tracker__exit(struct tracker *tracker)
{
	for (u32 i = 0; i < tracker->capacity; i++) {
		if (!tracker->lanes[i])
			continue;
		census__put(&tracker->census, tracker->lanes[i]->runner);
		free(tracker->lanes[i]->cpu.users);
		free(tracker->lanes[i]);
	}
	free(tracker->lanes);
	census__exit(&tracker->census);
}

static struct lane *add_lane(struct tracker *tracker, u32 id)
{
	if (id >= tracker->capacity) {
		u32 capacity = 2 * id + 1;
		struct lane **lanes = reallocarray(tracker->lanes, capacity, sizeof(void *));

		if (!lanes)
			return NULL;
		memset(lanes + tracker->capacity, 0,
		       (capacity - tracker->capacity) * sizeof(void *));
		tracker->lanes = lanes;
		tracker->capacity = capacity;
	}
	tracker->lanes[id] = calloc(1, sizeof(struct lane));
	if (tracker->lanes[id]) {
		INIT_LIST_HEAD(&tracker->lanes[id]->node);
		tracker->lanes[id]->span = tracker->period;
		tracker->nr_lanes++;
	}
	return tracker->lanes[id];
}

static void vacate(struct tracker *tracker, struct lane *lane)
{
	census__put(&tracker->census, lane->runner);
	list_del_init(&lane->node);
	lane->runner = NULL;
}

static void end_at(struct tracker *tracker, struct lane *lane, u64 time)
{
	if (lane->runner)
		census__edge(&tracker->census, &lane->cpu, lane->runner, EDGE__END, time);
	vacate(tracker, lane);
}

/* Its thread has gone, but no record says when. */
static void fade_out(struct tracker *tracker, struct lane *lane)
{
	if (lane->cut) {
		end_at(tracker, lane, lane->cut);
		return;
	}
	census__vague_edge(&tracker->census, &lane->cpu, lane->runner, EDGE__END, lane->last,
			   lane->span);
	vacate(tracker, lane);
}

static inline void expire(struct tracker *tracker, u64 now)
{
	while (!list_empty(&tracker->fading)) {
		struct lane *lane = list_first_entry(&tracker->fading, struct lane, node);

		if (lane->deadline >= now)
			break;
		fade_out(tracker, lane);
	}
}

/* NULL if memory is short. */
static inline struct lane *lane_at(struct tracker *tracker, u32 id, u64 now)
{
	struct lane *lane = id < tracker->capacity ? tracker->lanes[id] : NULL;

	expire(tracker, now);
	lane = lane ?: add_lane(tracker, id);
	tracker->census.out_of_memory |= !lane;
	return lane;
}

/* A period and a half: late enough for jitter, and too early for the sample after. */
static void start_fading(struct tracker *tracker, struct lane *lane, u64 now)
{
	lane->is_held = false;
	lane->deadline = now + max(lane->span, tracker->period) * 3 / 2;
	list_move_tail(&lane->node, &tracker->fading);
}

static void set_unknown(struct tracker *tracker, struct lane *lane, u64 time)
{
	if (!lane->is_unknown && !tracker->nr_unknown++)
		tracker->unknown_since = time;
	lane->is_unknown = true;
}

static inline void set_known(struct tracker *tracker, struct lane *lane)
{
	if (lane->is_unknown) {
		lane->is_unknown = false;
		tracker->nr_unknown--;
	}
}

static inline void confirm(struct tracker *tracker, struct lane *lane, u64 now)
{
	set_known(tracker, lane);
	lane->last = now;
	lane->cut = 0;
	if (!lane->runner)
		return;
	if (!tracker->has_switches) {
		start_fading(tracker, lane, now);
		return;
	}
	lane->is_held = true;
	list_move(&lane->node, &tracker->held);
}

static bool is_running(const struct lane *lane, struct who who)
{
	return lane->runner && lane->runner->who.tid == who.tid &&
	       lane->runner->who.scope == who.scope;
}

static void start_at(struct tracker *tracker, struct lane *lane, struct who who, u64 time)
{
	lane->runner = who.tid ? census__get(&tracker->census, who) : NULL;
	if (lane->runner)
		census__edge(&tracker->census, &lane->cpu, lane->runner, EDGE__START, time);
}

/* @who is found running, with no record of when it began. */
static void observe(struct tracker *tracker, struct lane *lane, u64 now, struct who who, u64 span)
{
	u64 gap = now - min(now, lane->last);

	if (lane->runner && !lane->is_held &&
	    (lane->cut ? now > lane->deadline : gap > span * 3 / 2))
		fade_out(tracker, lane);
	if (is_running(lane, who))
		return;

	/* Within a scope, a change of thread must leave neither a hole nor an overlap. */
	if (lane->runner && !lane->cut &&
	    (gap < span * 3 / 4 || (who.tid && lane->runner->who.scope == who.scope))) {
		u64 between = now - min(gap / 2, span);

		end_at(tracker, lane, between);
		start_at(tracker, lane, who, between);
		return;
	}
	if (lane->runner && lane->is_held && gap > span * 3 / 2)
		end_at(tracker, lane, now - span / 2);
	else if (lane->runner)
		fade_out(tracker, lane);

	lane->runner = who.tid ? census__get(&tracker->census, who) : NULL;
	if (lane->runner)
		census__vague_edge(&tracker->census, &lane->cpu, lane->runner, EDGE__START, now,
				   span);
}

static inline void sample(struct tracker *tracker, struct lane *lane, u64 time, struct who who,
			  u64 span)
{
	if (who.tid == lane->left_tid && time - lane->left_at < LEAVING_TIME &&
	    !is_running(lane, who))
		return;
	span = max_t(u64, 1, min(span, tracker->period * MAX_SPAN_PERIODS));
	if (!is_running(lane, who) || time - lane->last > span * 3 / 2)
		observe(tracker, lane, time, who, span);
	lane->span = span;
	confirm(tracker, lane, time);
}

void tracker__sample(struct tracker *tracker, u32 id, u64 time, struct who who, u64 span)
{
	struct lane *lane = lane_at(tracker, id, time);

	if (lane)
		sample(tracker, lane, time, who, span);
}

/*
 * The kernel varies the period to keep the frequency, so after idle a sample stands
 * for far less than the usual time. Three evenly paced samples give the clock speed.
 */
static void learn_speed(struct tracker *tracker, struct lane *lane, double ratio, bool is_idle)
{
	if (!is_idle && ratio > 0 && ratio < MAX_NS_PER_CYCLE &&
	    fabs(ratio - lane->last_ratio) < ratio / 16) {
		lane->ns_per_cycle = ratio;
		tracker->ns_per_cycle = ratio;
	}
	lane->last_ratio = ratio;
}

void tracker__cycles(struct tracker *tracker, u32 id, u64 time, struct who who, u64 cycles)
{
	struct lane *lane = lane_at(tracker, id, time);
	double count = (double)(s64)min_t(u64, cycles, 1ULL << 60), gap, span;

	if (!lane || !cycles)
		return;
	gap = (double)(s64)(time - lane->last_cycles_at);
	lane->last_cycles_at = time;
	span = lane->ns_per_cycle * count;
	if (fabs(gap - span) < gap / 16) {
		lane->last_ratio = 0;
	} else {
		learn_speed(tracker, lane, gap / count, !who.tid);
		span = (lane->ns_per_cycle ?: tracker->ns_per_cycle) * count;
	}
	sample(tracker, lane, time, who, span >= 1 ? (u64)(s64)span : tracker->period);
}

void tracker__switch_in(struct tracker *tracker, u32 id, u64 time, struct who who)
{
	struct lane *lane = lane_at(tracker, id, time);

	if (!lane)
		return;
	if (lane->runner && !lane->is_held)
		fade_out(tracker, lane);
	end_at(tracker, lane, time);
	start_at(tracker, lane, who, time);
	confirm(tracker, lane, time);
}

static void leave(struct tracker *tracker, struct lane *lane, u64 time, u32 tid)
{
	end_at(tracker, lane, time);
	confirm(tracker, lane, time);
	lane->left_tid = tid;
	lane->left_at = time;
}

void tracker__switch_out(struct tracker *tracker, u32 id, u64 time, struct who who)
{
	struct lane *lane = lane_at(tracker, id, time);

	if (!lane)
		return;
	/* At its very end, a thread has no id any more. */
	if ((s32)who.tid != -1 && !(lane->runner && lane->runner->who.tid == who.tid))
		observe(tracker, lane, time, who, lane->span);
	leave(tracker, lane, time, who.tid);
}

void tracker__thread_exit(struct tracker *tracker, u32 id, u64 time, u32 tid)
{
	struct lane *lane = lane_at(tracker, id, time);

	if (!lane)
		return;
	set_known(tracker, lane);
	if (lane->runner && lane->runner->who.tid == tid)
		leave(tracker, lane, time, tid);
}

void tracker__gap(struct tracker *tracker, u32 id, u64 from, u64 to, u64 nr_lost)
{
	struct lane *lane = lane_at(tracker, id, from);
	u64 start = from + tracker->period / 2, end = to - min(to, tracker->period);

	if (!lane || start >= end)
		return;
	/* Its switch-out may be among the lost. */
	if (lane->runner) {
		set_unknown(tracker, lane, from);
		fade_out(tracker, lane);
	}

	/* If it was idle for most of the silence, the records were lost at one end of that. */
	if (nr_lost < (end - start) / tracker->period / 2) {
		census__blind(&tracker->census, start, start + nr_lost * tracker->period);
		start = end - nr_lost * tracker->period;
	}
	census__blind(&tracker->census, start, end);
}

/*
 * Each thread's time ends here. If one is seen again within a period, though, it
 * did run meanwhile, and the first samples after the reset are not weighed as alone.
 */
void tracker__reset(struct tracker *tracker, u64 time)
{
	struct lane *lane, *next;

	expire(tracker, time);
	list_for_each_entry(lane, &tracker->fading, node) {
		if (!lane->cut && time < lane->last + lane->span / 2)
			lane->cut = time;
	}
	list_for_each_entry_safe(lane, next, &tracker->held, node) {
		lane->cut = time;
		set_unknown(tracker, lane, time);
		start_fading(tracker, lane, time);
	}
}

u32 tracker__parallelism(struct tracker *tracker, u32 id, u64 time, struct who who)
{
	u64 ahead = time + LOOKAHEAD_PERIODS * tracker->period;
	const struct lane *lane = id == NO_LANE ? NULL : lane_at(tracker, id, ahead);

	if (!lane)
		expire(tracker, ahead);
	return census__count(&tracker->census, time, who, lane ? &lane->cpu : NULL,
			     tracker->nr_lanes);
}

void tracker__finish(struct tracker *tracker, u64 time)
{
	expire(tracker, UINT64_MAX);
	census__advance(&tracker->census, time);
}
