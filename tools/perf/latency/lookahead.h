/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_LATENCY_LOOKAHEAD_H
#define __PERF_LATENCY_LOOKAHEAD_H

#include "latency/lost-time.h"
#include "latency/method.h"
#include "latency/tracker.h"

struct ordered_event;
struct perf_sample;
struct event_info;

/*
 * Reads perf's queue of sorted records a little ahead of their delivery, and tells
 * the tracker. So a sample is weighed by what follows it too, with no second pass.
 */
struct lookahead {
	struct perf_session	*session;
	struct latency_method	method;
	struct tracker		tracker;
	/* By the events' idx. */
	struct event_info	*events;
	int			nr_events;
	/* The last record that it read. NULL if that has been delivered. */
	struct ordered_event	*cursor;

	/* By tid: a lane plus one, if records name no CPU; a struct scoped_tid, where switches lack it. */
	struct hashmap		lanes, threads;
	u32			*free_lanes, nr_free_lanes, nr_lanes;

	struct lost_time		lost;
	u32			nr_lost_previewed, nr_lost_delivered;
};

/* The method is the caller's to fill, before this. Returns 0 or a negative errno. */
int lookahead__init(struct lookahead *lookahead, struct perf_session *session);
void lookahead__exit(struct lookahead *lookahead);

static inline u64 lookahead__lead(const struct lookahead *lookahead)
{
	return LOOKAHEAD_PERIODS * lookahead->method.period;
}

/* Just before @next is delivered. */
void lookahead__advance(struct lookahead *lookahead, struct ordered_event *next);
u32 lookahead__parallelism(struct lookahead *lookahead, const struct perf_sample *sample);
/* After the last record. */
void lookahead__finish(struct lookahead *lookahead);

#endif /* __PERF_LATENCY_LOOKAHEAD_H */
