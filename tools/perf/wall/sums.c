// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include "common/array.h"
#include "wall/alloc.h"
#include "wall/cpu-history.h"
#include "wall/sums.h"

/*
 * The key that rows are compared by. @ctx is set for the summary, which shows only a stack's
 * leaf and caller, and so must not tell stacks apart by anything else.
 */
static struct wall_key as_shown(long pointer, const void *ctx)
{
	struct wall_key key = *(const struct wall_key *)pointer;

	if (ctx && key.stack) {
		key.comm = key.stack->leaf;
		key.stack = (const void *)key.stack->caller;
	}
	return key;
}

static size_t hash_key(long pointer, void *ctx)
{
	struct wall_key key = as_shown(pointer, ctx);

	return (size_t)key.thread + 31 * (size_t)key.other + 127 * (size_t)key.stack +
	       8191 * (size_t)key.comm + key.state;
}

static bool equal_keys(long a, long b, void *ctx)
{
	struct wall_key left = as_shown(a, ctx), right = as_shown(b, ctx);

	return !memcmp(&left, &right, sizeof(left));
}

void wall_sums__init(struct wall_sums *sums, enum wall_view view,
		     const struct hashmap *cpu_histories)
{
	*sums = (struct wall_sums){ .view = view, .cpu_histories = cpu_histories };
	hashmap__init(&sums->by_key, hash_key, equal_keys, view == VIEW__SUMMARY ? sums : NULL);
}

void wall_sums__exit(struct wall_sums *sums)
{
	free(sums->threads);
	free(sums->rows);
	idmap__free(&sums->by_key);
}

/* Rows are listed as they come, so that equal ones are printed in the same order on every run. */
static void add(struct wall_sums *sums, struct wall_key key, u64 ns, u64 count)
{
	struct wall_row *row = idmap__find(&sums->by_key, (long)&key);

	if (!row) {
		row = wall__or_exit(zalloc(sizeof(*row)));
		row->key = key;
		wall__add(&sums->by_key, &row->key, row);
		wall__need_memory(array__make_room(&sums->rows, &sums->max_rows, sums->nr_rows));
		sums->rows[sums->nr_rows++] = row;
	}
	row->ns += ns;
	row->count += count;
}

/* A time's bucket is its power of two, followed by its highest bits. */
static size_t bucket_of(u64 ns)
{
	int shift = ns >> BUCKET_BITS ? 63 - __builtin_clzll(ns) - BUCKET_BITS : 0;

	return ((size_t)shift << BUCKET_BITS) + (ns >> shift);
}

u64 wall_sums__wake_to_run(const struct wall_sums *sums, unsigned int percentile)
{
	u64 rank = DIV_ROUND_UP(sums->nr_wakeups * percentile, 100), seen = 0;
	size_t bucket = 0;
	int shift;

	while ((seen += sums->wake_to_run[bucket]) < rank)
		bucket++;
	shift = max((int)(bucket >> BUCKET_BITS) - 1, 0);
	return min(((u64)(bucket - ((size_t)shift << BUCKET_BITS) + 1) << shift) - 1,
		   sums->slowest_wakeup);
}

static void note_wait(struct wall_sums *sums, const struct wall_span *span, u64 ns)
{
	struct wall_span *longest = sums->longest;
	int place = WALL_LONGEST;

	if (span->state == WALL__WOKEN) {
		sums->wake_to_run[bucket_of(ns)]++;
		sums->nr_wakeups++;
		sums->slowest_wakeup = max(sums->slowest_wakeup, ns);
	}
	while (place && ns > longest[place - 1].end - longest[place - 1].start)
		place--;
	if (place == WALL_LONGEST)
		return;
	memmove(longest + place + 1, longest + place,
		(WALL_LONGEST - 1 - place) * sizeof(*longest));
	longest[place] = *span;
}

static void add_preemptor(void *sums, const struct wall_span *span, const struct wall_thread *other,
			  u64 ns)
{
	struct wall_key key = { .thread = span->thread, .other = other, .state = span->state };

	add(sums, key, ns, 1);
}

void wall_sums__add_span(void *ctx, const struct wall_span *span)
{
	struct wall_sums *sums = ctx;
	struct wall_key key = {
		.thread = span->thread, .state = span->state, .stack = span->stack,
	};
	enum wall_view view = sums->view;
	u64 ns = span->end - span->start;

	if (!span->thread->shown_comm) {
		wall__need_memory(array__make_room(&sums->threads, &sums->max_threads,
						   sums->nr_threads));
		sums->threads[sums->nr_threads++] = span->thread;
	}
	span->thread->time[span->state] += ns;
	span->thread->shown_comm = span->thread->comm;
	if (span->state != WALL__RUNNING && span->state != WALL__UNKNOWN)
		note_wait(sums, span, ns);

	if (view == VIEW__THREAD || view == VIEW__WAIT || span->state == WALL__RUNNING)
		return;
	if (view == VIEW__STACK) {
		add(sums, key, ns, 1);
	} else if (wall_state__is_runnable(span->state)) {
		if (view != VIEW__WAKER)
			wall_cpu_history__split(idmap__find(sums->cpu_histories, span->cpu), span,
						add_preemptor, sums);
	} else if (view == VIEW__SUMMARY || (view == VIEW__WAKER && span->state != WALL__UNKNOWN)) {
		key.other = span->waker;
		add(sums, key, ns, 1);
	}
}

void wall_sums__add_sample(void *sums, struct wall_thread *thread, const struct wall_stack *stack)
{
	thread->nr_samples++;
	add(sums, (struct wall_key){ .thread = thread, .stack = stack }, 0, 1);
}

u64 wall_thread__time(const struct wall_thread *thread, enum wall_state first, enum wall_state last)
{
	u64 ns = 0;

	for (enum wall_state state = first; state <= last; state++)
		ns += thread->time[state];
	return ns;
}

/* The switches tell how long a thread ran. Its samples tell how to share that among stacks. */
static void weigh_samples(struct wall_sums *sums)
{
	for (size_t i = 0; i < sums->nr_rows; i++) {
		struct wall_row *row = sums->rows[i];

		if (row->key.state == WALL__RUNNING)
			row->ns = (double)row->key.thread->time[WALL__RUNNING] * row->count /
				  row->key.thread->nr_samples;
	}
	for (size_t i = 0; i < sums->nr_threads; i++) {
		if (!sums->threads[i]->nr_samples)
			add(sums, (struct wall_key){ .thread = sums->threads[i] },
			    sums->threads[i]->time[WALL__RUNNING], 0);
	}
}

/* Makes one row of those of threads with the same name, such as the workers of a pool. */
static void merge_by_comm(struct wall_sums *sums)
{
	size_t nr = sums->nr_rows;

	/* The list is rewritten in place. It never grows past the row that is being read. */
	hashmap__clear(&sums->by_key);
	sums->nr_rows = 0;
	for (size_t i = 0; i < nr; i++) {
		struct wall_row *row = sums->rows[i];

		row->key.comm = row->key.thread->shown_comm;
		row->key.thread = NULL;
		add(sums, row->key, row->ns, row->count);
		free(row);
	}
}

static int most_first(u64 a, u64 b)
{
	return (a < b) - (a > b);
}

static int compare_rows(const void *a, const void *b)
{
	return most_first((*(struct wall_row *const *)a)->ns, (*(struct wall_row *const *)b)->ns);
}

static u64 busy_time(const struct wall_thread *thread)
{
	return wall_thread__time(thread, WALL__RUNNING, WALL__WOKEN) + thread->time[WALL__IO];
}

/* The busiest first: a thread that only sleeps is seldom the question. */
static int compare_threads(const void *a, const void *b)
{
	const struct wall_thread *left = *(struct wall_thread *const *)a;
	const struct wall_thread *right = *(struct wall_thread *const *)b;

	return most_first(busy_time(left), busy_time(right)) ?: left->tid - right->tid;
}

void wall_sums__finish(struct wall_sums *sums)
{
	if (wall_view__has_samples(sums->view))
		weigh_samples(sums);
	if (sums->view == VIEW__STACK)
		merge_by_comm(sums);
	if (sums->nr_threads)
		qsort(sums->threads, sums->nr_threads, sizeof(void *), compare_threads);
	if (sums->nr_rows)
		qsort(sums->rows, sums->nr_rows, sizeof(void *), compare_rows);
	while (sums->nr_rows && !sums->rows[sums->nr_rows - 1]->ns)
		sums->nr_rows--;
}
