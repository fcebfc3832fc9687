// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/time64.h>
#include "common/array.h"
#include "wall/alloc.h"
#include "wall/condense.h"
#include "wall/sums.h"

/* See wall_cpu_histories.parts_left: for the table of preemptors, and for any other view. */
#define PREEMPTOR_PARTS	(16 << 20)
#define OTHER_PARTS	(1 << 20)
/* So many threads of one name are one preemptor, or the rows would grow as their square. */
#define PREEMPTOR_CROWD	256
/* A CPU does not stay idle for so long while a thread may run there. */
#define IDLE_EXIT_MAX	(2ULL * NSEC_PER_MSEC)

void wall_sums__init(struct wall_sums *sums, struct wall_question question,
		     struct wall_cpu_histories *histories)
{
	*sums = (struct wall_sums){ .question = question, .histories = histories };
	wall_paths__init(&sums->paths, histories, WALL_PATH_SPANS);
	wall_rows__init(&sums->stacks);
	wall_rows__init(&sums->rows);
	wall_rows__init(&sums->path_rows);
	sums->stacks.pools_all = question.under_symbol;
	sums->rows.pools_all = question.under_symbol && question.view != VIEW__PATH;
}

void wall_sums__exit(struct wall_sums *sums)
{
	wall_paths__exit(&sums->paths);
	wall_rows__exit(&sums->stacks);
	wall_rows__exit(&sums->rows);
	wall_rows__exit(&sums->path_rows);
	wall_roles__exit(&sums->roles);
	free(sums->threads);
}

static bool needs_roles(const struct wall_question *question)
{
	return question->folds || question->groups || wall_question__has_paths(question);
}

/* Roles need only a rough idea of each thread's stacks, which its samples give with no pools. */
static void add_to_stacks(struct wall_sums *sums, const struct wall_span *span)
{
	const struct wall_question *question = &sums->question;
	bool is_shown = question->view == VIEW__STACK || question->under_symbol;
	struct wall_row part = {
		{ .thread = span->thread, .stack = span->stack, .state = span->state },
		.ns = wall_span__length(span), .count = 1,
	};

	if (!is_shown && (!span->stack || !needs_roles(question)))
		return;
	if (!is_shown && span->weight > SCHED_WEIGHT_OWN)
		part.ns = span->weight;
	wall_rows__add_span(&sums->stacks, &part, wall_span__length(span),
			    is_shown ? span->weight : SCHED_WEIGHT_OWN,
			    &span->thread->totals.last_rows[1][span->state]);
}

/* The key's stand-in for a waker or a preemptor. */
static const struct wall_thread *other_in_key(const struct wall_question *question,
					      const struct wall_thread *other)
{
	const struct wall_thread *group = wall_thread__group(other);

	if (question->view == VIEW__PREEMPTOR)
		return group && group->nr_members >= PREEMPTOR_CROWD ? group : other;
	return question->groups ? group : other;
}

/* Adds @ns of the span, in @state, to the tables that the view needs. */
static void add_part(struct wall_sums *sums, const struct wall_span *span, enum wall_state state,
		     const struct wall_thread *other, u64 ns)
{
	enum wall_view view = sums->question.view;
	struct wall_row part = {
		{ span->thread, other_in_key(&sums->question, other), .state = state },
		.other = other, .ns = ns, .count = 1,
	};
	/* Where a thread is has little to do with why it gets no CPU. */
	bool has_stack = !wall_state__is_runnable(state) || sums->question.under_symbol;

	span->thread->totals.time[state] += ns;
	if (view == VIEW__WAKER ? !wall_state__is_blocked(state) :
	    view == VIEW__PREEMPTOR ? !wall_state__is_runnable(state) :
				      view != VIEW__SUMMARY)
		return;
	part.key.stack = has_stack ? span->stack : NULL;
	part.key.waker_stack = view == VIEW__WAKER ? span->waker_stack : NULL;
	wall_rows__add_span(&sums->rows, &part, wall_span__length(span),
			    has_stack ? span->weight : SCHED_WEIGHT_OWN,
			    &span->thread->totals.last_rows[0][state]);
}

static void add_queued_part(void *ctx, const struct wall_span *span,
			    const struct wall_thread *other, u64 ns)
{
	struct wall_sums *sums = ctx;

	/* Only an exact file says so itself. */
	if (other == &wall_idle && span->state == WALL__PREEMPTED && ns > IDLE_EXIT_MAX &&
	    !sums->histories->is_exact) {
		add_part(sums, span, WALL__THROTTLED, NULL, ns);
		return;
	}
	if (other == &wall_idle)
		span->thread->totals.idle_exit += ns;
	add_part(sums, span, span->state, other, ns);
}

static void note_thread(struct wall_sums *sums, struct wall_thread *thread)
{
	if (!sums->nr_threads)
		sums->histories->parts_left = sums->question.view == VIEW__PREEMPTOR ?
					      PREEMPTOR_PARTS : OTHER_PARTS;
	if (!thread->shown_comm) {
		wall__need_memory(array__make_room(&sums->threads, &sums->max_threads,
						   sums->nr_threads));
		sums->threads[sums->nr_threads++] = thread;
	}
	thread->shown_comm = thread->comm;
}

void wall_sums__add_other_span(void *ctx, const struct wall_span *span)
{
	struct wall_sums *sums = ctx;

	if (wall_question__has_paths(&sums->question))
		wall_paths__add_span(&sums->paths, span);
}

void wall_sums__add_span(void *ctx, const struct wall_span *span)
{
	struct wall_sums *sums = ctx;
	const struct wall_question *question = &sums->question;
	struct wall_totals *totals = &span->thread->totals;
	bool is_blocked = wall_state__is_blocked(span->state);
	u64 ns = wall_span__length(span);

	note_thread(sums, span->thread);
	wall_sums__add_other_span(sums, span);
	if (span->state != WALL__RUNNING && span->state != WALL__UNKNOWN &&
	    (!question->under_symbol || (span->stack && span->stack->has_symbol)))
		wall_waits__add(&sums->waits, span);
	if (is_blocked && span->waker && span->waker != &wall_interrupt)
		totals->for_task += ns;
	add_to_stacks(sums, span);

	if (wall_state__is_queued(span->state) && wall_question__needs_histories(question))
		wall_cpu_histories__split(sums->histories, span, add_queued_part, sums);
	else
		add_part(sums, span, span->state, is_blocked ? span->waker : NULL, ns);
}

static bool to_role(struct wall_row *row, void *ctx __maybe_unused)
{
	row->key.thread = row->key.thread->role;
	return row->key.thread;
}

/* Threads of one name become one row, but an idle crowd stays apart from the rest. */
static bool to_comm(struct wall_row *row, void *ctx __maybe_unused)
{
	const struct wall_thread *thread = row->key.thread;

	row->key.comm = thread->totals.is_idle ? thread->role->shown_comm : thread->shown_comm;
	row->key.thread = thread->totals.is_idle ? thread->role : NULL;
	return true;
}

static bool keep_symbol(struct wall_row *row, void *view)
{
	bool is_under = row->key.stack && row->key.stack->has_symbol;

	if (wall_state__is_runnable(row->key.state) && *(enum wall_view *)view != VIEW__STACK)
		row->key.stack = NULL;
	return is_under;
}

static void copy_rows(struct wall_rows *to, const struct wall_rows *from)
{
	for (size_t i = 0; i < from->nr; i++)
		wall_rows__add(to, from->all[i]);
}

/* Leaves the threads and their roles only the time under the symbol. */
static void restrict_totals(struct wall_sums *sums)
{
	double *idle_shares = wall__or_exit(calloc(sums->nr_threads + 1, sizeof(*idle_shares)));
	size_t nr = 0;

	for (size_t i = 0; i < sums->nr_threads; i++) {
		struct wall_totals *totals = &sums->threads[i]->totals;
		u64 queued = wall_thread__time(sums->threads[i], WALL__PREEMPTED, WALL__WOKEN);

		idle_shares[i] = queued ? (double)totals->idle_exit / queued : 0;
		memset(totals->time, 0, sizeof(totals->time));
	}
	for (size_t i = 0; i < sums->stacks.nr; i++) {
		const struct wall_key *key = &sums->stacks.all[i]->key;

		if (key->stack && key->stack->has_symbol)
			((struct wall_thread *)key->thread)->totals.time[key->state] +=
				sums->stacks.all[i]->ns;
	}
	for (size_t i = 0; i < sums->nr_threads; i++) {
		struct wall_thread *thread = sums->threads[i];

		thread->totals.idle_exit = idle_shares[i] *
					   wall_thread__time(thread, WALL__PREEMPTED, WALL__WOKEN);
		if (wall_thread__lifetime(thread))
			sums->threads[nr++] = thread;
	}
	sums->nr_threads = nr;
	free(idle_shares);
}

/* The busiest first: a thread that only sleeps is seldom the question. */
static int compare_threads(const void *a, const void *b)
{
	const struct wall_thread *left = *(struct wall_thread *const *)a;
	const struct wall_thread *right = *(struct wall_thread *const *)b;
	u64 of_left = wall_thread__busy_time(left), of_right = wall_thread__busy_time(right);

	return (of_left < of_right) - (of_left > of_right) ?: left->tid - right->tid;
}

static void finish_paths(struct wall_sums *sums, struct wall_rows *rows)
{
	const struct wall_question *question = &sums->question;

	wall_paths__follow(&sums->paths, rows, &(struct wall_path_question){
		sums->roles.nr, question->groups, question->under_symbol });
	wall_rows__share_out(rows);
	if (question->groups)
		wall_rows__condense(rows);
	else
		wall_rows__sort(rows);
}

void wall_sums__finish(struct wall_sums *sums)
{
	struct wall_question *question = &sums->question;
	enum wall_view view = question->view;

	/* Threads that share a row share their samples too, so that short-lived ones have some. */
	if (view == VIEW__STACK)
		copy_rows(&sums->rows, &sums->stacks);
	wall_rows__share_out(&sums->stacks);
	if (question->under_symbol && (view == VIEW__THREAD || wall_question__has_paths(question)))
		restrict_totals(sums);
	if (needs_roles(question))
		wall_roles__find(&sums->roles, sums->threads, sums->nr_threads, &sums->stacks,
				 question->folds && !question->under_symbol);
	if (question->under_symbol) {
		wall_rows__share_out(&sums->rows);
		wall_rows__regroup(&sums->rows, keep_symbol, &view);
	}
	if (view == VIEW__STACK)
		wall_rows__regroup(&sums->rows, to_comm, NULL);
	else if (question->groups)
		wall_rows__regroup(&sums->rows, to_role, NULL);
	wall_rows__share_out(&sums->rows);

	if (view == VIEW__SUMMARY)
		wall_rows__condense(&sums->rows);
	else
		wall_rows__sort(&sums->rows);
	if (wall_question__has_paths(question))
		finish_paths(sums, view == VIEW__PATH ? &sums->rows : &sums->path_rows);
	if (view == VIEW__SUMMARY)
		wall_roles__weigh_paths(&sums->roles, &sums->path_rows);
	wall_waits__finish(&sums->waits, sums->threads, sums->nr_threads,
			   view == VIEW__SUMMARY);
	if (sums->nr_threads)
		qsort(sums->threads, sums->nr_threads, sizeof(void *), compare_threads);
}
