// SPDX-License-Identifier: GPL-2.0
/* The report, as JSON Lines. */
#include <linux/kernel.h>
#include <stdio.h>
#include "common/line-writer.h"
#include "common/units.h"
#include "wall/output.h"

static void add_count(struct line_writer *line, const char *name, long long count)
{
	char text[32];

	snprintf(text, sizeof(text), "%lld", count);
	line_writer__number(line, name, text);
}

static void add_ms(struct line_writer *line, const char *name, u64 ns)
{
	line_writer__number(line, name, units__decimal(ns, 6).s);
}

static void add_text(struct line_writer *line, const char *name, const char *text)
{
	if (text)
		line_writer__text(line, name, text);
	else
		line_writer__number(line, name, NULL);
}

static void add_thread(struct line_writer *line, const struct wall_thread *thread)
{
	add_count(line, "pid", thread->pid);
	add_count(line, "tid", thread->tid);
	line_writer__text(line, "comm", thread->shown_comm);
}

static void add_other(struct line_writer *line, bool is_waker, const struct wall_thread *other)
{
	add_text(line, is_waker ? "waker_comm" : "preemptor_comm", other ? other->comm : NULL);
	add_count(line, is_waker ? "waker_tid" : "preemptor_tid", other ? other->tid : 0);
}

static void print_thread(struct line_writer *line, const struct wall_thread *thread)
{
	add_thread(line, thread);
	add_ms(line, "lifetime_ms", wall_thread__lifetime(thread));
	add_ms(line, "running_ms", thread->time[WALL__RUNNING]);
	add_ms(line, "runnable_ms", wall_thread__time(thread, WALL__PREEMPTED, WALL__WOKEN));
	add_ms(line, "blocked_ms", wall_thread__time(thread, WALL__SLEEP, WALL__BLOCKED));
	add_ms(line, "unknown_ms", thread->time[WALL__UNKNOWN]);
	add_ms(line, "preempted_ms", thread->time[WALL__PREEMPTED]);
	add_ms(line, "woken_ms", thread->time[WALL__WOKEN]);
	add_ms(line, "sleep_ms", thread->time[WALL__SLEEP]);
	add_ms(line, "io_ms", thread->time[WALL__IO]);
	line_writer__end(line);
}

static void print_row(struct line_writer *line, const struct wall_row *row, enum wall_view view)
{
	if (view == VIEW__STACK)
		line_writer__text(line, "comm", row->key.comm);
	else
		add_thread(line, row->key.thread);
	line_writer__text(line, "state", wall_state__name(row->key.state));
	add_ms(line, "ms", row->ns);
	add_count(line, "count", row->count);
	if (view != VIEW__STACK)
		add_other(line, view == VIEW__WAKER, row->key.other);
	if (view != VIEW__PREEMPTOR)
		add_text(line, "stack", row->key.stack ? row->key.stack->frames : NULL);
	line_writer__end(line);
}

static void print_waits(struct line_writer *line, const struct wall_tally *tally, int most)
{
	if (tally->nr_wakeups) {
		add_count(line, "wakeups", tally->nr_wakeups);
		add_ms(line, "p50_ms", wall_tally__wake_to_run(tally, 50));
		add_ms(line, "p90_ms", wall_tally__wake_to_run(tally, 90));
		add_ms(line, "p99_ms", wall_tally__wake_to_run(tally, 99));
		add_ms(line, "max_ms", tally->slowest_wakeup);
		line_writer__end(line);
	}
	for (int i = 0; i < most && tally->longest[i].thread; i++) {
		const struct wall_span *span = &tally->longest[i];

		add_thread(line, span->thread);
		line_writer__text(line, "state", wall_state__name(span->state));
		line_writer__number(line, "start", units__seconds(span->start).s);
		add_ms(line, "ms", span->end - span->start);
		add_other(line, true, span->waker);
		add_text(line, "stack", span->stack ? span->stack->frames : NULL);
		line_writer__end(line);
	}
}

void wall__print_json(const struct wall_tally *tally, size_t most)
{
	struct line_writer line = {};

	if (tally->view == VIEW__WAIT) {
		print_waits(&line, tally, min_t(size_t, most, WALL_LONGEST));
	} else if (tally->view == VIEW__THREAD) {
		for (size_t i = 0; i < min(most, tally->nr_threads); i++)
			print_thread(&line, tally->threads[i]);
	} else {
		for (size_t i = 0; i < min(most, tally->nr_rows); i++)
			print_row(&line, tally->rows[i], tally->view);
	}
	line_writer__exit(&line);
}
