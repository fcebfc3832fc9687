// SPDX-License-Identifier: GPL-2.0
/* Prints perf wall report's views as JSON Lines. */
#include <linux/kernel.h>
#include "common/json.h"
#include "common/units.h"
#include "wall/report.h"

static const char *const state_names[WALL__NR_STATES] = {
	"running", "preempted", "woken", "sleep", "io", "blocked", "unknown",
};

static void add_ms(struct json *json, const char *name, u64 ns)
{
	json__literal(json, name, units__decimal(ns, 6).s);
}

static void add_thread(struct json *json, const struct wall_thread *thread)
{
	json__int(json, "pid", thread->pid);
	json__int(json, "tid", thread->tid);
	json__string(json, "comm", thread->shown_comm);
}

static void add_other(struct json *json, bool is_waker, const struct wall_thread *other)
{
	json__string(json, is_waker ? "waker_comm" : "preemptor_comm", other ? other->comm : NULL);
	json__int(json, is_waker ? "waker_tid" : "preemptor_tid", other ? other->tid : 0);
}

static void print_thread(struct json *json, const struct wall_thread *thread)
{
	json__begin_object(json, NULL);
	add_thread(json, thread);
	add_ms(json, "lifetime_ms", wall_thread__lifetime(thread));
	add_ms(json, "running_ms", thread->time[WALL__RUNNING]);
	add_ms(json, "runnable_ms", wall_thread__time(thread, WALL__PREEMPTED, WALL__WOKEN));
	add_ms(json, "blocked_ms", wall_thread__time(thread, WALL__SLEEP, WALL__BLOCKED));
	add_ms(json, "unknown_ms", thread->time[WALL__UNKNOWN]);
	add_ms(json, "preempted_ms", thread->time[WALL__PREEMPTED]);
	add_ms(json, "woken_ms", thread->time[WALL__WOKEN]);
	add_ms(json, "sleep_ms", thread->time[WALL__SLEEP]);
	add_ms(json, "io_ms", thread->time[WALL__IO]);
	json__print_line(json);
}

static void print_row(struct json *json, const struct wall_row *row, enum wall_view view)
{
	json__begin_object(json, NULL);
	if (view == VIEW__STACK)
		json__string(json, "comm", row->key.comm);
	else
		add_thread(json, row->key.thread);
	json__string(json, "state", state_names[row->key.state]);
	add_ms(json, "ms", row->ns);
	json__u64(json, "count", row->count);
	if (view != VIEW__STACK)
		add_other(json, view == VIEW__WAKER, row->key.other);
	if (view != VIEW__PREEMPTOR)
		json__string(json, "stack", row->key.stack ? row->key.stack->frames : NULL);
	json__print_line(json);
}

static void print_waits(struct json *json, const struct wall_sums *sums, int most)
{
	if (sums->nr_wakeups) {
		json__begin_object(json, NULL);
		json__u64(json, "wakeups", sums->nr_wakeups);
		add_ms(json, "p50_ms", wall_sums__wake_to_run(sums, 50));
		add_ms(json, "p90_ms", wall_sums__wake_to_run(sums, 90));
		add_ms(json, "p99_ms", wall_sums__wake_to_run(sums, 99));
		add_ms(json, "max_ms", sums->slowest_wakeup);
		json__print_line(json);
	}
	for (int i = 0; i < most && sums->longest[i].thread; i++) {
		const struct wall_span *span = &sums->longest[i];

		json__begin_object(json, NULL);
		add_thread(json, span->thread);
		json__string(json, "state", state_names[span->state]);
		json__literal(json, "start", units__seconds(span->start).s);
		add_ms(json, "ms", span->end - span->start);
		add_other(json, true, span->waker);
		json__string(json, "stack", span->stack ? span->stack->frames : NULL);
		json__print_line(json);
	}
}

void wall__print_json(const struct wall_sums *sums, size_t most)
{
	struct json json = { .is_spaced = true };

	if (sums->view == VIEW__WAIT) {
		print_waits(&json, sums, min_t(size_t, most, WALL_LONGEST));
	} else if (sums->view == VIEW__THREAD) {
		for (size_t i = 0; i < min(most, sums->nr_threads); i++)
			print_thread(&json, sums->threads[i]);
	} else {
		for (size_t i = 0; i < min(most, sums->nr_rows); i++)
			print_row(&json, sums->rows[i], sums->view);
	}
	json__exit(&json);
}
