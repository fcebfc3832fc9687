// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <math.h>
#include "common/array.h"
#include "wall/alloc.h"
#include "wall/paths.h"

/* A prime, so that no step is a multiple of a period that a programmer would choose. */
#define FIRST_STEP	809
#define MAX_HOPS	32
#define LEAST_POINTS	100

struct past_span {
	u64				start, end;
	const struct wall_stack		*stack;
	/* The waker, or who had the CPU. */
	const struct wall_thread	*other;
	u32				weight;
	enum wall_state			state;
};

struct past {
	struct past_span	*spans;
	size_t			nr, capacity;
};

/* How one role's waits are looked at. */
struct grid {
	u64	step;
	double	nr_points;
};

/* A walk through one thread's waits. */
struct walk {
	const struct wall_thread	*thread;
	const struct wall_path_question	*question;
	struct grid			*grid;
	/* The thread's points are this much before the grid's. */
	u64				phase;
	/* NULL while the points are only counted. */
	struct wall_rows		*rows;
};

void wall_paths__init(struct wall_paths *paths, const struct wall_cpu_histories *histories,
		      size_t limit)
{
	*paths = (struct wall_paths){ .limit = limit, .histories = histories, .step = 1 };
}

void wall_paths__exit(struct wall_paths *paths)
{
	for (size_t i = 0; i < paths->nr_threads; i++) {
		struct past *past = paths->threads[i]->priv;

		free(past->spans);
		zfree(&paths->threads[i]->priv);
	}
	free(paths->threads);
}

static u64 coarser(u64 step)
{
	return step == 1 ? FIRST_STEP : 2 * step;
}

static u64 first_point(u64 time, u64 step)
{
	return step == 1 ? time : DIV_ROUND_UP(time, step) * step;
}

static u64 nr_points(u64 start, u64 end, u64 step)
{
	return (first_point(end, step) - first_point(start, step)) / step;
}

static void thin_out(struct wall_paths *paths)
{
	paths->step = coarser(paths->step);
	paths->nr_spans = 0;
	for (size_t i = 0; i < paths->nr_threads; i++) {
		struct past *past = paths->threads[i]->priv;
		size_t nr = 0;

		for (size_t j = 0; j < past->nr; j++) {
			if (first_point(past->spans[j].start, paths->step) < past->spans[j].end)
				past->spans[nr++] = past->spans[j];
		}
		past->nr = nr;
		paths->nr_spans += nr;
	}
}

void wall_paths__add_span(struct wall_paths *paths, const struct wall_span *span)
{
	u64 point = first_point(span->start, paths->step);
	struct wall_thread *thread = span->thread;
	const struct wall_thread *other = NULL;
	struct past *past = thread->priv;

	if (point >= span->end)
		return;
	if (!past) {
		past = wall__or_exit(zalloc(sizeof(*past)));
		thread->priv = past;
		wall__need_memory(array__make_room(&paths->threads, &paths->max_threads,
						   paths->nr_threads));
		paths->threads[paths->nr_threads++] = thread;
	}
	if (wall_state__is_blocked(span->state))
		other = span->waker;
	else if (wall_state__is_queued(span->state))
		other = wall_cpu_histories__holder(paths->histories, span,
						   wall__any_moment(span->start,
								    wall_span__length(span)));
	if (past->nr == past->capacity) {
		past->capacity += past->capacity / 4 + 4;
		past->spans = wall__or_exit(reallocarray(past->spans, past->capacity,
							 sizeof(*past->spans)));
	}
	past->spans[past->nr++] = (struct past_span){
		span->start, span->end, span->stack, other, span->weight, span->state,
	};
	/* No step is so coarse that it leaves a thread less than one span. */
	for (paths->nr_spans++; paths->nr_spans > paths->limit + paths->nr_threads;)
		thin_out(paths);
}

/* The thread's first span that ends after @time, or NULL. */
static const struct past_span *span_after(const struct wall_thread *thread, u64 time)
{
	const struct past *past = thread ? thread->priv : NULL;
	size_t low = 0, high = past ? past->nr : 0;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (past->spans[middle].end > time)
			high = middle;
		else
			low = middle + 1;
	}
	return past && low < past->nr ? &past->spans[low] : NULL;
}

/* Returns the span at the end of the path, which stays the same until *@until. */
static const struct past_span *follow(const struct past_span *span, u64 time, u64 *until,
				      const struct wall_thread **end)
{
	*until = span->end;
	*end = NULL;
	for (int hop = 0; hop < MAX_HOPS && wall_state__is_blocked(span->state); hop++) {
		const struct past_span *next = span_after(span->other, time);

		if (!next)
			break;
		*until = min(*until, next->start > time ? next->start : next->end);
		if (next->start > time)
			break;
		*end = span->other;
		span = next;
	}
	return span;
}

static struct wall_row row_of(const struct walk *walk, const struct past_span *wait,
			      const struct past_span *last, const struct wall_thread *end)
{
	struct wall_row row = {
		.other = last->other, .end = end,
		.via = end && end != wait->other ? wait->other : NULL,
	};

	row.key = (struct wall_key){
		.thread = walk->thread, .other = row.other, .via = row.via, .end = end,
		.stack = wall_state__is_runnable(last->state) ? NULL : last->stack,
		.state = last->state,
	};
	if (walk->question->by_role) {
		row.key.thread = walk->thread->role;
		row.key.other = wall_thread__group(row.other);
		row.key.end = wall_thread__group(end);
		row.key.via = NULL;
	}
	return row;
}

static void follow_wait(const struct walk *walk, const struct past_span *wait, double ns_of_point)
{
	u64 step = walk->grid->step, phase = walk->phase, until;
	struct wall_row *guess = NULL;

	for (u64 time = first_point(wait->start + phase, step) - phase; time < wait->end;
	     time = first_point(until + phase, step) - phase) {
		const struct wall_thread *end;
		const struct past_span *last = follow(wait, time, &until, &end);
		struct wall_row part = row_of(walk, wait, last, end);

		part.ns = llround(ns_of_point * nr_points(time + phase, until + phase, step));
		wall_rows__add_span(walk->rows, &part, last->end - last->start,
				    wall_state__is_runnable(last->state) ? SCHED_WEIGHT_OWN :
									   last->weight, &guess);
	}
}

static u64 blocked_time(const struct wall_thread *role)
{
	return wall_thread__time(role, WALL__SLEEP, WALL__BLOCKED);
}

/* How many times its own length a wait stands for, if only those under the symbol count. */
static double share_of_symbol(const struct past_span *wait)
{
	if (!wait->weight || !wait->stack || !wait->stack->has_symbol)
		return 0;
	return wait->weight == SCHED_WEIGHT_OWN ? 1 :
	       (double)wait->weight / (wait->end - wait->start);
}

/* Each role gets its share of the points, so that a crowd cannot drown a single thread. */
static struct grid *grid_of(const struct wall_paths *paths, struct hashmap *grids,
			    const struct wall_thread *role, size_t nr_roles)
{
	struct grid *grid = wall__or_exit(idmap__find_or_add(grids, (long)role, sizeof(*grid)));
	u64 most = max_t(u64, paths->limit / 2 / nr_roles, LEAST_POINTS);

	if (grid->step)
		return grid;
	grid->step = paths->step;
	/* A path has no more pieces than the threads have spans. */
	if (grid->step == 1 && paths->nr_spans <= most * 8 / (role->nr_members ?: 1))
		return grid;
	while (blocked_time(role) / grid->step > most)
		grid->step = coarser(grid->step);
	return grid;
}

/* A timeout may break a wait for a lock in two. All of it was for whoever ends the last part. */
static void join_lock_waits(struct past *past)
{
	const struct past_span *later = NULL;

	for (struct past_span *wait = past->spans + past->nr; wait-- > past->spans;) {
		if (!wall_state__is_blocked(wait->state) || !wait->stack)
			continue;
		if (wait->other == &wall_interrupt && wait->stack->is_lock && later &&
		    later->other && later->stack->place == wait->stack->place)
			wait->other = later->other;
		later = wait;
	}
}

static void visit_waits(const struct walk *walk)
{
	const struct past *past = walk->thread->priv;
	struct grid *grid = walk->grid;

	for (const struct past_span *wait = past->spans; wait < past->spans + past->nr; wait++) {
		double share = walk->question->under_symbol ? share_of_symbol(wait) : 1;

		if (!wall_state__is_blocked(wait->state) || share <= 0)
			continue;
		if (!walk->rows)
			grid->nr_points += share * nr_points(wait->start + walk->phase,
							     wait->end + walk->phase, grid->step);
		else if (grid->nr_points > 0)
			follow_wait(walk, wait,
				    share * blocked_time(walk->thread->role) / grid->nr_points);
	}
}

void wall_paths__follow(struct wall_paths *paths, struct wall_rows *rows,
			const struct wall_path_question *question)
{
	struct hashmap grids;

	idmap__init(&grids);
	for (size_t i = 0; i < paths->nr_threads; i++)
		join_lock_waits(paths->threads[i]->priv);
	/* The points are counted first, so that they add up to each role's blocked time. */
	for (size_t i = 0; i < 2 * paths->nr_threads; i++) {
		struct walk walk = {
			.thread = paths->threads[i % paths->nr_threads], .question = question,
			.rows = i < paths->nr_threads ? NULL : rows,
		};
		u64 tid = (u32)walk.thread->tid;

		if (!walk.thread->role)
			continue;
		walk.grid = grid_of(paths, &grids, walk.thread->role, question->nr_roles);
		/* Or all threads of a large role would be looked at in the same few moments. */
		walk.phase = (wall__any_moment(tid, walk.grid->step / paths->step) - tid) *
			     paths->step;
		visit_waits(&walk);
	}
	idmap__free(&grids);
}
