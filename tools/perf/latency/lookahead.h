/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads perf's queue of sorted records a little ahead of their delivery, and passes them to the
 * tracker. A sample's parallelism can thus depend on the records after it, with no second pass.
 */
#ifndef __PERF_LATENCY_LOOKAHEAD_H
#define __PERF_LATENCY_LOOKAHEAD_H

#include "latency/lost-time.h"
#include "latency/method.h"
#include "latency/threads.h"
#include "latency/tracker.h"

struct lookahead {
	struct perf_session	*session;
	struct latency_method	method;
	struct tracker		tracker;
	struct thread_table	threads;
	/* By each evsel's idx. */
	struct event_info	*events;
	int			nr_events;
	/* The last record that it read, or NULL if that one has been delivered. */
	struct ordered_event	*cursor;

	/* The parallelism of each sample that perf holds back, and of the last that it let go. */
	struct hashmap		held;
	long			released_key, released;

	struct lost_time	lost;
	/* How many LOST records had been queued at the last preview, and have been delivered. */
	u32			nr_lost_previewed, nr_lost_delivered;
};

/* The caller chooses @ahead->method first. Returns false if memory is short; exit it anyway. */
bool lookahead__init(struct lookahead *ahead, struct perf_session *session);
void lookahead__exit(struct lookahead *ahead);

/* How far ahead it reads, in nanoseconds. */
static inline u64 lookahead__lead(const struct lookahead *ahead)
{
	return LOOKAHEAD_PERIODS * ahead->method.period;
}

/* Call just before @next is delivered. */
void lookahead__advance(struct lookahead *ahead, struct ordered_event *next);
/*
 * Call if a sample's delivery did not reach the report. perf holds a sample back until its
 * deferred call chain comes, and by then other threads may be running.
 */
void lookahead__hold(struct lookahead *ahead, const struct ordered_event *queued);
/* For the sample that is being delivered. Returns 0 for the idle task. */
u32 lookahead__parallelism(struct lookahead *ahead, const struct perf_sample *sample);
/* Call after the last record. Returns false if memory was short at any time. */
bool lookahead__finish(struct lookahead *ahead);

#endif /* __PERF_LATENCY_LOOKAHEAD_H */
