// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>
#include "snapshot/explain/waits.h"
#include "wall/alloc.h"
#include "wall/input.h"
#include "wall/rows.h"

/* The least by which a thread's waiting must have grown: in time, and as a factor. */
#define MIN_EXCESS	(50.0 * NSEC_PER_MSEC)
#define MIN_QUEUED	1.5
#define MIN_BLOCKED	4
/* A thread that seldom wakes has no usual wait. */
#define MIN_WAITS	5
/* The blocked time of a thread that ran for less of its time than this counts for less. */
#define BUSY_SHARE	0.2
#define MAX_PARTS	(1 << 20)

enum side { BEFORE, AFTER, NR_SIDES };

/* A thread's priv. */
struct account {
	u64			lifetime[NR_SIDES], running[NR_SIDES], runnable[NR_SIDES];
	/* Its longest blocked spans, and how many it had before. */
	struct wall_span	longest[NR_SIDES];
	u64			nr_waits;
	/* The row that has most of its time as runnable afterwards. */
	const struct wall_row	*main_row;
};

struct tally {
	struct waiters		*waiters;
	struct wall_reader	reader;
	/* The time as runnable afterwards, by thread and by the name that had the CPU. */
	struct wall_rows	rows;
};

static void add_runnable(void *ctx, const struct wall_span *span, const struct wall_thread *other,
			 u64 ns)
{
	enum wall_state state = wall_state__is_queued(span->state) ? WALL__PREEMPTED : span->state;
	struct account *account = span->thread->priv;
	struct tally *tally = ctx;
	const struct wall_row *row = wall_rows__add(&tally->rows, &(struct wall_row){
		{ span->thread, wall_thread__group(other), .state = state },
		.other = other, .ns = ns,
	});

	if (!account->main_row || row->ns > account->main_row->ns)
		account->main_row = row;
}

static void add_part(struct tally *tally, struct wall_span span, enum side side, u64 from, u64 to)
{
	struct account *account = span.thread->priv;

	span.start = max(span.start, from);
	span.end = min(span.end, to);
	if (span.start >= span.end || span.state == WALL__UNKNOWN)
		return;
	account->lifetime[side] += wall_span__length(&span);
	if (span.state == WALL__RUNNING)
		account->running[side] += wall_span__length(&span);
	if (wall_state__is_blocked(span.state)) {
		account->nr_waits += side == BEFORE;
		if (wall_span__length(&span) > wall_span__length(&account->longest[side]))
			account->longest[side] = span;
	}
	if (!wall_state__is_runnable(span.state))
		return;
	account->runnable[side] += wall_span__length(&span);
	if (side == AFTER && wall_state__is_queued(span.state))
		wall_cpu_histories__split(&tally->reader.cpu_histories, &span, add_runnable, tally);
	else if (side == AFTER)
		add_runnable(tally, &span, NULL, wall_span__length(&span));
}

static void on_span(void *ctx, const struct wall_span *span)
{
	struct tally *tally = ctx;
	u64 from = tally->waiters->from, to = tally->waiters->to;

	if (!span->thread->priv)
		span->thread->priv = wall__or_exit(calloc(1, sizeof(struct account)));
	if (!tally->rows.nr)
		tally->reader.cpu_histories.parts_left = MAX_PARTS;
	/* A stall may begin a little before the moment, and must not pass for a usual wait. */
	if (wall_state__is_blocked(span->state) && span->start < from && span->end > from)
		from = span->start < tally->waiters->earliest ? span->end : span->start;
	add_part(tally, *span, BEFORE, 0, from);
	add_part(tally, *span, AFTER, from, to);
}

static void name_other(struct waiter *waiter, const struct wall_thread *other)
{
	if (wall_thread__is_task(other))
		snprintf(waiter->other, sizeof(waiter->other), other->tid > 0 ? "%s (%d)" : "%s",
			 other->comm, other->tid);
}

/* How long it waited for a CPU, for each nanosecond that it ran. */
static double wait_per_run(const struct account *account, enum side side)
{
	return (double)account->runnable[side] / (double)(account->running[side] + 1);
}

/* These two return the nanoseconds by which the thread waited more than usual, or 0. */
static double judge_runnable(const struct account *account, struct waiter *waiter)
{
	double lifetime = (double)account->lifetime[AFTER];

	if (!account->main_row || !account->lifetime[BEFORE])
		return 0;
	waiter->state = account->main_row->key.state;
	waiter->before = (double)account->runnable[BEFORE] / (double)account->lifetime[BEFORE];
	waiter->after = (double)account->runnable[AFTER] / lifetime;
	name_other(waiter, account->main_row->other);
	/* A culprit's threads wait for each other, or wait more only because they run more. */
	if (!account->running[BEFORE] ||
	    account->main_row->key.other == wall_thread__group(account->main_row->key.thread) ||
	    wait_per_run(account, AFTER) < MIN_QUEUED * wait_per_run(account, BEFORE))
		return 0;
	return (waiter->after - waiter->before) * lifetime;
}

static double judge_blocked(const struct account *account, struct waiter *waiter)
{
	const struct wall_span *span = &account->longest[AFTER];
	u64 usual = wall_span__length(&account->longest[BEFORE]), ns = wall_span__length(span);
	/* For a thread that was not waiting at all, it is enough that it was there. */
	bool was_active = account->nr_waits >= MIN_WAITS ||
			  account->lifetime[BEFORE] > MIN_WAITS * usual + (u64)MIN_EXCESS;
	double weight = 1;

	if (!was_active || ns <= MIN_BLOCKED * usual)
		return 0;
	waiter->state = span->state;
	waiter->after = (double)ns / NSEC_PER_SEC;
	name_other(waiter, span->waker);
	if (span->stack)
		strlcpy(waiter->place, span->stack->calls[span->stack->nr_calls - 1].name,
			sizeof(waiter->place));
	/* A shell or a daemon that has nothing to do is blocked too. */
	if (span->state != WALL__IO)
		weight = (double)account->running[BEFORE] / (double)account->lifetime[BEFORE] /
			 BUSY_SHARE;
	return (double)(ns - usual) * min(weight, 1.0);
}

static bool is_listed(const struct waiters *waiters, const struct wall_thread *const *groups,
		      const struct wall_thread *thread)
{
	for (int i = 0; i < waiters->nr; i++) {
		if (groups[i] == wall_thread__group(thread))
			return true;
	}
	return false;
}

/* Adds the worst of the threads whose names are not among @groups. Returns whether there is one. */
static bool add_worst(struct tally *tally, const struct wall_thread **groups)
{
	struct waiters *waiters = tally->waiters;
	double worst = MIN_EXCESS, discount = waiters->has_culprit ? 0.25 : 1;

	for (const struct wall_thread *at = tally->reader.timeline.threads; at; at = at->next) {
		for (int blocked = 0; at->priv && blocked <= 1; blocked++) {
			struct waiter waiter = { .tid = at->tid };
			double excess = blocked ? judge_blocked(at->priv, &waiter) * discount :
						  judge_runnable(at->priv, &waiter);

			if (excess <= worst || is_listed(waiters, groups, at))
				continue;
			strlcpy(waiter.comm, at->comm, sizeof(waiter.comm));
			waiters->all[waiters->nr] = waiter;
			groups[waiters->nr] = wall_thread__group(at);
			worst = excess;
		}
	}
	waiters->nr += worst > MIN_EXCESS;
	return worst > MIN_EXCESS;
}

static void forget(struct tally *tally)
{
	for (struct wall_thread *at = tally->reader.timeline.threads; at; at = at->next)
		zfree(&at->priv);
	wall_rows__exit(&tally->rows);
}

int waiters__read(struct waiters *waiters, const char *path, bool force)
{
	struct wall_selection selection = { .path = path, .force = force };
	const struct wall_thread *groups[MAX_WAITERS] = {};
	struct tally tally = { .waiters = waiters };
	const struct wall_sink sink = {
		.span = on_span, .ctx = &tally, .needs_stacks = true, .needs_cpu_history = true,
	};
	int err;

	do {
		forget(&tally);
		wall_rows__init(&tally.rows);
		err = wall_input__read(&tally.reader, &selection, &sink);
	} while (!err && tally.reader.lost.gaps.nr && !tally.reader.known_gaps.nr);

	while (!err && waiters->nr < MAX_WAITERS && add_worst(&tally, groups))
		;
	forget(&tally);
	wall_reader__exit(&tally.reader);
	return err;
}
