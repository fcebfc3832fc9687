/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A table of times. Most spans have no stack, so their time goes to a pool: the row with the same
 * key but for its stacks. The samples of that pool then share its time out, by their weights. So
 * the time of each pool stays exact, and only its split among stacks is an estimate.
 */
#ifndef __PERF_WALL_ROWS_H
#define __PERF_WALL_ROWS_H

#include "common/index.h"
#include "wall/thread.h"

/* What a row is the sum of. The fields that its table does not use are 0. */
struct wall_key {
	const struct wall_thread	*thread;
	/* The waker or the preemptor. */
	const struct wall_thread	*other;
	/* For a path: the first waker, and the thread at its end, whom the rest describes. */
	const struct wall_thread	*via, *end;
	const struct wall_stack		*stack, *waker_stack;
	/* In place of @thread. */
	const char			*comm;
	/* An enum wall_state and a bool, sized so that memcmp() meets no padding. */
	u32				state, is_pool;
};

struct wall_row {
	struct wall_key			key;
	/* The one thread that all of the row has in that place, or else what the key has. */
	const struct wall_thread	*other, *via, *end;
	/* @count is of spans, or for running time, of samples. */
	u64				ns;
	double				count;
	/* Until the pools are shared out: the time and the spans that its samples stand for. */
	double				weight, weight_of_count;
	/* After wall_rows__condense(): the place in the stack's calls that the row is about. */
	int				leaf;
};

struct wall_rows {
	/* A row's id is its place in @all, plus 1. */
	struct hash_index by_key;
	/* In the order in which they came, until they are sorted. */
	struct wall_row	**all;
	size_t		nr, capacity;
	/*
	 * There is one pool for each state. So no row is exact, but a thread that has no sample
	 * does not take its time away from the stacks.
	 */
	bool		pools_all;
};

/* Changes a row's key, or its time. Returns false to drop it. */
typedef bool wall_regroup_fn(struct wall_row *row, void *ctx);

void wall_rows__init(struct wall_rows *rows);
/* It also takes rows that are all zeroes. */
void wall_rows__exit(struct wall_rows *rows);

void wall_row__add(struct wall_row *row, const struct wall_row *part);
struct wall_row *wall_rows__find(const struct wall_rows *rows, const struct wall_key *key);
/* Adds @part to the row with its key. */
struct wall_row *wall_rows__add(struct wall_rows *rows, const struct wall_row *part);
/*
 * Adds @part->ns of a span of @length, whose stacks are in @part's key and have this @weight; see
 * SCHED_WEIGHT_OWN. @part->count is how many spans that is. *@guess is NULL or the row of an
 * earlier span, which saves a search if it is this one's too.
 */
void wall_rows__add_span(struct wall_rows *rows, struct wall_row *part, u64 length, u32 weight,
			 struct wall_row **guess);
void wall_rows__share_out(struct wall_rows *rows);
/* Rows whose keys become equal are added up. */
void wall_rows__regroup(struct wall_rows *rows, wall_regroup_fn *change, void *ctx);
/* The longest first. It drops those with no time. */
void wall_rows__sort(struct wall_rows *rows);

#endif /* __PERF_WALL_ROWS_H */
