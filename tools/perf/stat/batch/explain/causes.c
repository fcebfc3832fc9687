// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include "stat/batch/explain/causes.h"

/* A function is named if it has this part of the excess of running, beyond its named callees. */
#define HEAVY_PART	5
/* Fewer may fall anywhere. They count only if they are all, and most of the time is excess. */
#define LEAST_SAMPLES	3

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
	return at < nr_calls(row) ? row->key.stack->calls[at].name : NULL;
}

/* By all of the key but for the stack. */
static int compare_kinds(const struct wall_row *a, const struct wall_row *b)
{
	return (int)(a->key.state - b->key.state) ?: compare_words(a->key.end, b->key.end) ?:
	       compare_words(a->key.other, b->key.other);
}

static int compare_rows(const void *left, const void *right)
{
	const struct wall_row *a = left, *b = right;
	int order = compare_kinds(a, b);

	for (int i = 0; !order && i < max(nr_calls(a), nr_calls(b)); i++)
		order = compare_words(call_name(a, i), call_name(b, i));
	return order;
}

/* The sum of the rows that no function has been given yet. Those have the leaf -1. */
static struct excess_row unclaimed(const struct excess_row *rows, size_t nr)
{
	struct excess_row sum = {};

	for (size_t i = 0; i < nr; i++) {
		if (rows[i].row.leaf >= 0)
			continue;
		sum.row.ns += rows[i].row.ns;
		sum.row.count += rows[i].row.count;
		sum.typical_ns += rows[i].typical_ns;
	}
	return sum;
}

/* Moves their time to the largest of them, and leaves the others empty. */
static void claim(struct excess_row *rows, size_t nr, int leaf)
{
	struct excess_row *largest = NULL;

	for (struct excess_row *each = rows; each < rows + nr; each++) {
		if (each->row.leaf < 0 && (!largest || each->row.ns > largest->row.ns))
			largest = each;
	}
	if (!largest)
		return;
	for (struct excess_row *each = rows; each < rows + nr; each++) {
		if (each->row.leaf >= 0 || each == largest)
			continue;
		if (each->row.ns)
			wall_row__add(&largest->row, &each->row);
		largest->typical_ns += each->typical_ns;
		*each = (struct excess_row){ .row.key = each->row.key };
	}
	largest->row.leaf = leaf;
}

/* The rows have the same first @depth calls. A cause needs the excess and the count of @least. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void claim_heavy(struct excess_row *rows, size_t nr, int depth, const struct wall_row *least)
{
	struct excess_row rest;

	for (size_t start = 0, end; start < nr; start = end) {
		const char *callee = call_name(&rows[start].row, depth);

		for (end = start + 1; end < nr && call_name(&rows[end].row, depth) == callee;)
			end++;
		if (callee)
			claim_heavy(rows + start, end - start, depth + 1, least);
	}
	rest = unclaimed(rows, nr);
	if (!depth ||
	    (excess_row__excess(&rest) >= (s64)least->ns && rest.row.count >= least->count))
		claim(rows, nr, depth - 1);
}

static void condense_runs(struct excess_row *rows, size_t nr)
{
	struct excess_row all = unclaimed(rows, nr);
	/* If it ran no longer than usual, any function's excess may be chance. */
	u64 ns = max_t(s64, excess_row__excess(&all), all.typical_ns / 2);
	struct wall_row least = { .ns = ns / HEAVY_PART + 1, .count = LEAST_SAMPLES };

	if (all.row.count < LEAST_SAMPLES && all.row.ns > 2 * all.typical_ns)
		least.count = 1;
	claim_heavy(rows, nr, 0, &least);
}

size_t excess_rows__to_causes(struct excess_row *rows, size_t nr)
{
	size_t nr_left = 0;

	for (size_t i = 0; i < nr; i++)
		rows[i].row.leaf = -1;
	qsort(rows, nr, sizeof(*rows), compare_rows);
	for (size_t start = 0, end; start < nr; start = end) {
		const struct wall_row *first = &rows[start].row;
		bool is_run = first->key.state == WALL__RUNNING;

		for (end = start + 1; end < nr && !(is_run ? compare_kinds(first, &rows[end].row) :
							     compare_rows(first, &rows[end].row));)
			end++;
		if (is_run)
			condense_runs(rows + start, end - start);
		else
			claim(rows + start, end - start, nr_calls(first) - 1);
	}
	for (size_t i = 0; i < nr; i++) {
		if (rows[i].row.ns || rows[i].typical_ns)
			rows[nr_left++] = rows[i];
	}
	excess_rows__sort(rows, nr_left);
	return nr_left;
}
