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

static void follow_wait(struct wall_rows *rows, const struct wall_thread *thread,
			const struct past_span *wait, u64 step, double ns_of_point, bool by_role)
{
	struct wall_row *guess = NULL;

	for (u64 time = first_point(wait->start, step), until; time < wait->end;
	     time = first_point(until, step)) {
		struct wall_row part = {};
		const struct past_span *last = follow(wait, time, &until, &part.end);
		bool has_stack = !wall_state__is_runnable(last->state);

		part.other = last->other;
		part.key = (struct wall_key){
			.thread = by_role ? thread->role : thread,
			.other = by_role ? wall_thread__group(part.other) : part.other,
			.end = by_role ? wall_thread__group(part.end) : part.end,
			.stack = has_stack ? last->stack : NULL, .state = last->state,
		};
		if (part.end && part.end != wait->other)
			part.key.via = by_role ? wall_thread__group(wait->other) : wait->other;
		part.ns = llround(ns_of_point * nr_points(time, until, step));
		wall_rows__add_span(rows, &part, last->end - last->start,
				    has_stack ? last->weight : SCHED_WEIGHT_OWN, &guess);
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

/* Counts the points of a thread's waits, or with @rows, follows them. */
static void visit_waits(const struct wall_thread *thread, struct grid *grid, struct wall_rows *rows,
			bool by_role, bool under_symbol)
{
	const struct past *past = thread->priv;

	for (const struct past_span *wait = past->spans; wait < past->spans + past->nr; wait++) {
		double share = under_symbol ? share_of_symbol(wait) : 1;

		if (!wall_state__is_blocked(wait->state) || share <= 0)
			continue;
		if (!rows)
			grid->nr_points += share * nr_points(wait->start, wait->end, grid->step);
		else if (grid->nr_points > 0)
			follow_wait(rows, thread, wait, grid->step,
				    share * blocked_time(thread->role) / grid->nr_points, by_role);
	}
}

void wall_paths__follow(struct wall_paths *paths, struct wall_rows *rows, size_t nr_roles,
			bool by_role, bool under_symbol)
{
	struct hashmap grids;

	idmap__init(&grids);
	for (size_t i = 0; i < paths->nr_threads; i++)
		join_lock_waits(paths->threads[i]->priv);
	/* The points are counted first, so that they add up to each role's blocked time. */
	for (int pass = 0; pass < 2; pass++) {
		for (size_t i = 0; i < paths->nr_threads; i++) {
			const struct wall_thread *thread = paths->threads[i];

			if (thread->role)
				visit_waits(thread, grid_of(paths, &grids, thread->role, nr_roles),
					    pass ? rows : NULL, by_role, under_symbol);
		}
	}
	idmap__free(&grids);
}
