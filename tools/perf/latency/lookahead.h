/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_LATENCY_LOOKAHEAD_H
#define __PERF_LATENCY_LOOKAHEAD_H

#include "latency/lost-time.h"
#include "latency/method.h"
#include "latency/tracker.h"

struct ordered_event;
struct perf_sample;
struct scouted_event;

/*
 * Reads perf's queue of sorted records a little ahead of their delivery, and tells
 * the tracker. So a sample is weighed by what follows it too, with no second pass.
 */
struct scout {
	struct perf_session	*session;
	struct latency_plan	plan;
	struct tracker		tracker;
	/* By the events' idx. */
	struct scouted_event	*events;
	int			nr_events;
	/* The last record that it read. NULL if that has been delivered. */
	struct ordered_event	*cursor;

	/* By tid: a lane plus one, if records name no CPU; a struct who, where switches lack it. */
	struct hashmap		lanes, threads;
	u32			*free_lanes, nr_free_lanes, nr_lanes;

	struct losses		losses;
	u32			nr_lost_previewed, nr_lost_delivered;
};

/* The plan is the caller's to fill, before this. Returns 0 or a negative errno. */
int scout__init(struct scout *scout, struct perf_session *session);
void scout__exit(struct scout *scout);

static inline u64 scout__lead(const struct scout *scout)
{
	return LOOKAHEAD_PERIODS * scout->plan.period;
}

/* Just before @next is delivered. */
void scout__advance(struct scout *scout, struct ordered_event *next);
u32 scout__parallelism(struct scout *scout, const struct perf_sample *sample);
/* After the last record. */
void scout__finish(struct scout *scout);

#endif /* __PERF_LATENCY_LOOKAHEAD_H */
