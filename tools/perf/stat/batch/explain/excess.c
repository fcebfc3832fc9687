// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include "stat/batch/explain/excess.h"
#include "wall/alloc.h"
#include "wall/condense.h"

#define MAX_PARTS (1 << 20)

/* Where the parts of a span go. */
struct destination {
	struct excess_side		*side;
	const struct wall_thread	*thread;
};

void batch_excess__init(struct batch_excess *excess, struct window window,
			const struct windows *typical, struct wall_cpu_histories *histories)
{
	*excess = (struct batch_excess){
		.window = window, .typical_windows = typical, .histories = histories,
		.chosen.parts_left = MAX_PARTS, .typical.parts_left = MAX_PARTS,
	};
	wall_rows__init(&excess->chosen.rows);
	wall_rows__init(&excess->typical.rows);
	wall_rows__init(&excess->path_rows);
	wall_paths__init(&excess->paths, histories, WALL_PATH_SPANS);
}

void batch_excess__exit(struct batch_excess *excess)
{
	wall_rows__exit(&excess->chosen.rows);
	wall_rows__exit(&excess->typical.rows);
	wall_rows__exit(&excess->path_rows);
	wall_paths__exit(&excess->paths);
	free(excess->rows);
}

/* Any two batches may well involve different threads, so the key has only their names. */
static void add_part(void *ctx, const struct wall_span *span, const struct wall_thread *other,
		     u64 ns)
{
	const struct destination *to = ctx;
	/* Where a thread is has little to do with why it gets no CPU. */
	bool has_stack = !wall_state__is_runnable(span->state);
	struct wall_row part = {
		{ .other = wall_thread__group(other), .end = wall_thread__group(to->thread) },
		.other = other, .end = to->thread, .ns = ns, .count = 1,
	};

	part.key.state = span->state;
	part.key.stack = has_stack ? span->stack : NULL;
	wall_rows__add_span(&to->side->rows, &part, wall_span__length(span),
			    has_stack ? span->weight : SCHED_WEIGHT_OWN,
			    &to->side->guesses[span->state]);
}

/* Leaves only what is within @window. Returns whether anything is. */
static bool clip(struct wall_span *span, const struct window *window)
{
	u64 length = wall_span__length(span);

	/* A run's stack is of its last moment, and says nothing about a batch that was over. */
	if (span->state == WALL__RUNNING && span->end > window->end) {
		span->stack = NULL;
		span->weight = 0;
	}
	span->start = max(span->start, window->start);
	span->end = min(span->end, window->end);
	if (span->start >= span->end)
		return false;
	if (span->state != WALL__RUNNING && span->weight > SCHED_WEIGHT_OWN)
		span->weight = max_t(u64, span->weight * wall_span__length(span) / length,
				     SCHED_WEIGHT_OWN + 1);
	return true;
}

/*
 * In a batch with no thread, every idle thread would seem to be a cause, as it waits longer in a
 * longer batch. Such a wait crosses an end of the batch, or is a timer's at the place of one that
 * did. A thread's totals keep the last wait that did.
 */
static bool is_idle(const struct wall_span *wait, const struct window *window)
{
	struct wall_span *crossing = &wait->thread->totals.longest;

	if (wait->end <= window->start || wait->start >= window->end)
		return true;
	if (wait->start < window->start || wait->end > window->end) {
		if (wait->stack)
			*crossing = *wait;
		return true;
	}
	if (wall_thread__is_task(wait->waker) || !crossing->stack)
		return false;
	return wait->stack ? wait->stack->place == crossing->stack->place :
			     !wall_thread__is_task(crossing->waker);
}

static void add_within(struct batch_excess *excess, struct excess_side *side,
		       const struct window *window, struct wall_span span)
{
	struct destination to = { side, window->tid ? NULL : span.thread };
	bool is_blocked = wall_state__is_blocked(span.state);

	if ((!window->tid && is_blocked && is_idle(&span, window)) || !clip(&span, window))
		return;
	side->ns += wall_span__length(&span);
	side->nr_samples += span.state == WALL__RUNNING && span.stack;
	if (wall_state__is_queued(span.state)) {
		excess->histories->parts_left = side->parts_left;
		wall_cpu_histories__split(excess->histories, &span, add_part, &to);
		side->parts_left = excess->histories->parts_left;
	} else {
		add_part(&to, &span, is_blocked ? span.waker : NULL, wall_span__length(&span));
	}
}

/* Paths need what every thread did during the batch. */
static void add_to_paths(struct batch_excess *excess, struct wall_span span)
{
	if (!clip(&span, &excess->window))
		return;
	wall_paths__add_span(&excess->paths, &span);
	span.thread->totals.time[span.state] += wall_span__length(&span);
	span.thread->shown_comm = span.thread->comm;
	if ((u32)span.thread->tid == excess->window.tid)
		excess->thread = span.thread;
}

void batch_excess__add_span(void *ctx, const struct wall_span *span)
{
	struct batch_excess *excess = ctx;
	const struct windows *typical = excess->typical_windows;
	u32 tid = excess->window.tid ? span->thread->tid : 0;

	if (excess->window.tid)
		add_to_paths(excess, *span);
	else if (span->thread->pid == excess->own_pid)
		return;
	if (tid == excess->window.tid)
		add_within(excess, &excess->chosen, &excess->window, *span);
	if (!tid && wall_state__is_blocked(span->state)) {
		size_t at = windows__find(typical, 0, span->start);

		/* Only one window can hold it whole. An idle thread's wait may cross them all. */
		if (at < typical->nr)
			add_within(excess, &excess->typical, &typical->all[at], *span);
		return;
	}
	for (size_t at = windows__find(typical, tid, span->start);
	     at < typical->nr && typical->all[at].tid == tid && typical->all[at].start < span->end;
	     at++)
		add_within(excess, &excess->typical, &typical->all[at], *span);
}

static bool is_lock_wait(const struct wall_row *row)
{
	return wall_state__is_blocked(row->key.state) && row->key.stack && row->key.stack->is_lock;
}

static bool keep(struct wall_row *row __maybe_unused, void *ctx __maybe_unused)
{
	return true;
}

/* A timeout may break a wait for a lock in two. All of it is for the task that ends most there. */
static void join_lock_waits(struct wall_rows *rows)
{
	wall_rows__sort(rows);
	for (size_t i = 0; i < rows->nr; i++) {
		struct wall_row *row = rows->all[i];

		for (size_t j = 0; j < rows->nr && row->other == &wall_interrupt &&
		     is_lock_wait(row); j++) {
			const struct wall_row *ended = rows->all[j];

			if (is_lock_wait(ended) && wall_thread__is_task(ended->other) &&
			    ended->key.stack->place == row->key.stack->place &&
			    ended->key.end == row->key.end) {
				row->key.other = ended->key.other;
				row->other = ended->other;
			}
		}
	}
	wall_rows__regroup(rows, keep, NULL);
}

/* A thread's rows add up to the @ns of its batches, even where the recording lacks the thread. */
static void finish_side(struct excess_side *side, u64 ns, bool has_thread)
{
	if (has_thread && side->ns < ns)
		wall_rows__add(&side->rows, &(struct wall_row){
			{ .state = WALL__UNKNOWN }, .ns = ns - side->ns });
	wall_rows__share_out(&side->rows);
	join_lock_waits(&side->rows);
}

/*
 * Time of the batch that has no stack was most likely spent where the typical ones spend theirs.
 * It would all pass for excess, were those rows not to lose their stacks too.
 */
static bool match_stack(struct wall_row *row, void *ctx)
{
	const struct wall_rows *chosen = ctx;
	struct wall_key bare = row->key;

	bare.stack = NULL;
	if (!wall_rows__find(chosen, &row->key) && wall_rows__find(chosen, &bare))
		row->key = bare;
	return true;
}

static int largest_first(const void *a, const void *b)
{
	s64 left = excess_row__excess(a), right = excess_row__excess(b);

	return (left < right) - (left > right);
}

void excess_rows__sort(struct excess_row *rows, size_t nr)
{
	qsort(rows, nr, sizeof(*rows), largest_first);
}

static void join_sides(struct batch_excess *excess, size_t nr_typical)
{
	struct wall_rows *chosen = &excess->chosen.rows, *typical = &excess->typical.rows;

	wall_rows__regroup(typical, match_stack, chosen);
	for (size_t i = 0; i < typical->nr; i++) {
		const struct wall_row *row = typical->all[i];

		if (row->ns >= nr_typical && !wall_rows__find(chosen, &row->key))
			wall_rows__add(chosen, &(struct wall_row){
				row->key, .other = row->other, .end = row->end });
	}
	excess->nr_rows = chosen->nr;
	excess->rows = wall__or_exit(calloc(chosen->nr + 1, sizeof(*excess->rows)));
	for (size_t i = 0; i < chosen->nr; i++) {
		const struct wall_row *usual = wall_rows__find(typical, &chosen->all[i]->key);

		excess->rows[i].row = *chosen->all[i];
		excess->rows[i].typical_ns = usual ? usual->ns / nr_typical : 0;
	}
	excess_rows__sort(excess->rows, excess->nr_rows);
}

void batch_excess__finish(struct batch_excess *excess)
{
	const struct windows *typical = excess->typical_windows;
	size_t nr_typical = typical->nr ?: 1;
	u64 ns = 0;

	for (size_t i = 0; i < typical->nr; i++)
		ns += window__length(&typical->all[i]);
	excess->typical_ns = ns / nr_typical;
	finish_side(&excess->chosen, window__length(&excess->window), excess->window.tid);
	finish_side(&excess->typical, ns, excess->window.tid);
	join_sides(excess, nr_typical);
	if (!excess->thread)
		return;

	excess->thread->role = excess->thread;
	wall_paths__follow(&excess->paths, &excess->path_rows,
			   &(struct wall_path_question){ .nr_roles = 1, .by_role = true });
	wall_rows__share_out(&excess->path_rows);
	wall_rows__condense(&excess->path_rows);
}
