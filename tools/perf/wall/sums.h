/* SPDX-License-Identifier: GPL-2.0 */
/* Adds spans and samples up into the rows of one view, and keeps the statistics of waits. */
#ifndef __PERF_WALL_SUMS_H
#define __PERF_WALL_SUMS_H

#include "wall/names.h"
#include "wall/timeline.h"

/* How many of the longest waits are kept. */
#define WALL_LONGEST	20
/* The histogram has 2^BUCKET_BITS buckets for each power of two: it is right to 1 part in 64. */
#define BUCKET_BITS	6
#define WALL_BUCKETS	(64 << BUCKET_BITS)

enum wall_view {
	VIEW__SUMMARY,
	VIEW__THREAD,
	VIEW__STACK,
	VIEW__WAKER,
	VIEW__PREEMPTOR,
	VIEW__WAIT,
};

/* What a row is the sum of. The fields that its view does not use are 0. */
struct wall_key {
	/* @other is the waker or the preemptor. */
	const struct wall_thread	*thread, *other;
	const struct wall_stack		*stack;
	/* In place of @thread, in VIEW__STACK. */
	const char			*comm;
	/* An enum wall_state, widened so that memcmp() meets no padding. */
	unsigned long			state;
};

struct wall_row {
	struct wall_key	key;
	/* @count is of spans, or for running time, of samples. */
	u64		ns, count;
};

struct wall_sums {
	enum wall_view		view;
	/* Of struct wall_cpu_history, by CPU. */
	const struct hashmap	*cpu_histories;
	/* Of struct wall_row. */
	struct hashmap		by_key;
	/* A histogram of the times from a wake-up until the thread runs. */
	u64			wake_to_run[WALL_BUCKETS], nr_wakeups, slowest_wakeup;
	/* The longest first. An unused one has no thread. */
	struct wall_span	longest[WALL_LONGEST];

	/* wall_sums__finish() sorts these: the busiest thread first, and the longest row. */
	struct wall_thread	**threads;
	struct wall_row		**rows;
	size_t			nr_threads, nr_rows, max_threads, max_rows;
};

/* Whether the view splits running time by the stacks of samples. */
static inline bool wall_view__has_samples(enum wall_view view)
{
	return view == VIEW__SUMMARY || view == VIEW__STACK;
}

void wall_sums__init(struct wall_sums *sums, enum wall_view view,
		     const struct hashmap *cpu_histories);
/* It also takes sums that are all zeroes. */
void wall_sums__exit(struct wall_sums *sums);

/* These take a void pointer, to serve as a sink. They also add to the thread's own totals. */
void wall_sums__add_span(void *ctx, const struct wall_span *span);
void wall_sums__add_sample(void *sums, struct wall_thread *thread, const struct wall_stack *stack);
/* Call after the last span. */
void wall_sums__finish(struct wall_sums *sums);

/* In nanoseconds, rounded up. There must have been a wake-up. */
u64 wall_sums__wake_to_run(const struct wall_sums *sums, unsigned int percentile);
/* The thread's time in the states from @first to @last. */
u64 wall_thread__time(const struct wall_thread *thread, enum wall_state first,
		      enum wall_state last);

static inline u64 wall_thread__lifetime(const struct wall_thread *thread)
{
	return wall_thread__time(thread, WALL__RUNNING, WALL__UNKNOWN);
}

#endif /* __PERF_WALL_SUMS_H */
