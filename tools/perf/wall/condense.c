// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include "wall/alloc.h"
#include "wall/condense.h"

/* A function is named if it has this part of a thread's running time, beyond its named callees. */
#define HEAVY_PART 5

static int compare_words(const void *a, const void *b)
{
	return (a > b) - (a < b);
}

static int nr_calls(const struct wall_row *row)
{
	return row->key.stack ? row->key.stack->nr_calls : 0;
}

static const char *call_name(const struct wall_row *row, int at)
{
	return at >= 0 && at < nr_calls(row) ? row->key.stack->calls[at].name : NULL;
}

static const char *caller_name(const struct wall_row *row)
{
	return nr_calls(row) ? call_name(row, wall_stack__caller(row->key.stack, row->leaf)) : NULL;
}

static bool is_lock_wait(const struct wall_row *row)
{
	return wall_state__is_blocked(row->key.state) && row->key.stack && row->key.stack->is_lock;
}

/* The wait for a lock is one cause, whether its holder ends it, a timeout, or nothing yet. */
static struct wall_key cause_of(const struct wall_row *row)
{
	struct wall_key key = row->key;

	key.stack = NULL;
	if (is_lock_wait(row))
		key.other = row->key.thread;
	return key;
}

static int compare_causes(const struct wall_row *a, const struct wall_row *b)
{
	struct wall_key left = cause_of(a), right = cause_of(b);

	return memcmp(&left, &right, sizeof(left));
}

static int compare_places(const struct wall_row *a, const struct wall_row *b)
{
	return compare_words(call_name(a, a->leaf), call_name(b, b->leaf)) ?:
	       compare_words(caller_name(a), caller_name(b));
}

/* Puts the rows that may become one side by side. */
static int compare_rows(const void *left, const void *right)
{
	const struct wall_row *a = *(struct wall_row *const *)left;
	const struct wall_row *b = *(struct wall_row *const *)right;
	int order = compare_causes(a, b);

	if (a->key.state != WALL__RUNNING)
		return order ?: compare_places(a, b);
	for (int i = 0; !order && i < max(nr_calls(a), nr_calls(b)); i++)
		order = compare_words(call_name(a, i), call_name(b, i));
	return order;
}

/* The time that no function has been given yet. Such rows have the leaf -1. */
static u64 unclaimed(struct wall_row **rows, size_t nr)
{
	u64 ns = 0;

	for (size_t i = 0; i < nr; i++)
		ns += rows[i]->leaf < 0 ? rows[i]->ns : 0;
	return ns;
}

/* Moves the time of the rows, or of those that are @only_unclaimed, to the largest of them. */
static struct wall_row *gather(struct wall_row **rows, size_t nr, bool only_unclaimed)
{
	struct wall_row *largest = NULL;

	for (size_t i = 0; i < nr; i++) {
		if ((!only_unclaimed || rows[i]->leaf < 0) &&
		    (!largest || rows[i]->ns > largest->ns))
			largest = rows[i];
	}
	for (size_t i = 0; i < nr; i++) {
		if (rows[i] != largest && (!only_unclaimed || rows[i]->leaf < 0)) {
			wall_row__add(largest, rows[i]);
			rows[i]->ns = 0;
		}
	}
	return largest;
}

/* The rows have the same first @depth calls. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void claim_heavy(struct wall_row **rows, size_t nr, int depth, u64 least)
{
	if (unclaimed(rows, nr) < least)
		return;
	for (size_t start = 0, end; start < nr; start = end) {
		const char *callee = call_name(rows[start], depth);

		for (end = start + 1; end < nr && call_name(rows[end], depth) == callee;)
			end++;
		if (callee)
			claim_heavy(rows + start, end - start, depth + 1, least);
	}
	if (depth && unclaimed(rows, nr) >= least)
		gather(rows, nr, true)->leaf = depth - 1;
}

static void condense_runs(struct wall_row **rows, size_t nr)
{
	for (size_t i = 0; i < nr; i++)
		rows[i]->leaf = -1;
	claim_heavy(rows, nr, 0, unclaimed(rows, nr) / HEAVY_PART + 1);
	if (unclaimed(rows, nr))
		gather(rows, nr, true);
}

/* The row names the task that has ended most of them. */
static void condense_waits(struct wall_row **rows, size_t nr)
{
	const struct wall_thread *holder = NULL;
	struct wall_row *all;
	u64 most = 0;

	for (size_t i = 0; i < nr; i++) {
		if (wall_thread__is_task(rows[i]->other) && rows[i]->ns > most) {
			holder = rows[i]->other;
			most = rows[i]->ns;
		}
	}
	all = gather(rows, nr, false);
	if (holder && is_lock_wait(all))
		all->other = holder;
}

void wall_rows__condense(struct wall_rows *rows)
{
	struct wall_row **all = rows->all;

	for (size_t i = 0; i < rows->nr; i++)
		all[i]->leaf = nr_calls(all[i]) - 1;
	if (rows->nr)
		qsort(all, rows->nr, sizeof(void *), compare_rows);
	for (size_t start = 0, end; start < rows->nr; start = end) {
		bool is_run = all[start]->key.state == WALL__RUNNING;

		for (end = start + 1; end < rows->nr && !compare_causes(all[start], all[end]) &&
		     (is_run || !compare_places(all[start], all[end]));)
			end++;
		if (is_run)
			condense_runs(all + start, end - start);
		else
			condense_waits(all + start, end - start);
	}
	wall_rows__sort(rows);
}
