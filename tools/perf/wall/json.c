// SPDX-License-Identifier: GPL-2.0
/* Prints perf wall report's views as JSON Lines. */
#include <linux/kernel.h>
#include <math.h>
#include "common/json.h"
#include "common/units.h"
#include "wall/report.h"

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

void wall__add_json_other(struct json *json, const char *kind, const struct wall_thread *other)
{
	char name[32];

	snprintf(name, sizeof(name), "%s_comm", kind);
	json__string(json, name, other ? other->comm : NULL);
	snprintf(name, sizeof(name), "%s_tid", kind);
	json__int(json, name, other ? max(other->tid, 0) : 0);
}

static void add_stack(struct json *json, const char *name, const struct wall_stack *stack)
{
	json__string(json, name, stack ? stack->frames : NULL);
}

static void print_thread(struct json *json, const struct wall_thread *thread)
{
	json__begin_object(json, NULL);
	add_thread(json, thread);
	add_ms(json, "lifetime_ms", wall_thread__lifetime(thread));
	add_ms(json, "running_ms", thread->totals.time[WALL__RUNNING]);
	add_ms(json, "runnable_ms", wall_thread__time(thread, WALL__PREEMPTED, WALL__THROTTLED));
	add_ms(json, "blocked_ms", wall_thread__time(thread, WALL__SLEEP, WALL__BLOCKED));
	add_ms(json, "unknown_ms", thread->totals.time[WALL__UNKNOWN]);
	add_ms(json, "preempted_ms", thread->totals.time[WALL__PREEMPTED]);
	add_ms(json, "woken_ms", thread->totals.time[WALL__WOKEN]);
	add_ms(json, "sleep_ms", thread->totals.time[WALL__SLEEP]);
	add_ms(json, "io_ms", thread->totals.time[WALL__IO]);
	add_ms(json, "throttled_ms", thread->totals.time[WALL__THROTTLED]);
	add_ms(json, "idle_exit_ms", thread->totals.idle_exit);
	json__print_line(json);
}

static void print_row(struct json *json, const struct wall_row *row, enum wall_view view)
{
	json__begin_object(json, NULL);
	if (view == VIEW__STACK)
		json__string(json, "comm", row->key.comm);
	else
		add_thread(json, row->key.thread);
	json__string(json, "state", wall_state__name(row->key.state));
	add_ms(json, "ms", row->ns);
	if (view == VIEW__PATH) {
		wall__add_json_other(json, "cause", row->key.end ?: row->key.thread);
		wall__add_json_other(json, "via", row->key.via);
	} else {
		json__u64(json, "count", llround(row->count));
	}
	if (view != VIEW__STACK)
		wall__add_json_other(json, wall_state__is_blocked(row->key.state) ? "waker" :
				     "preemptor", row->key.other);
	if (view != VIEW__PREEMPTOR)
		add_stack(json, "stack", row->key.stack);
	if (view == VIEW__WAKER)
		add_stack(json, "waker_stack", row->key.waker_stack);
	json__print_line(json);
}

static void print_waits(struct json *json, const struct wall_waits *waits, int most)
{
	if (waits->nr_wakeups) {
		json__begin_object(json, NULL);
		json__u64(json, "wakeups", waits->nr_wakeups);
		add_ms(json, "p50_ms", wall_waits__wake_to_run(waits, 50));
		add_ms(json, "p90_ms", wall_waits__wake_to_run(waits, 90));
		add_ms(json, "p99_ms", wall_waits__wake_to_run(waits, 99));
		add_ms(json, "max_ms", waits->slowest_wakeup);
		json__print_line(json);
	}
	for (int i = 0; i < most && waits->longest[i].thread; i++) {
		const struct wall_span *span = &waits->longest[i];

		json__begin_object(json, NULL);
		add_thread(json, span->thread);
		json__string(json, "state", wall_state__name(span->state));
		json__literal(json, "start", units__seconds(span->start).s);
		add_ms(json, "ms", wall_span__length(span));
		wall__add_json_other(json, "waker", span->waker);
		add_stack(json, "stack", span->stack);
		json__print_line(json);
	}
}

void wall__print_json(const struct wall_sums *sums, size_t most)
{
	struct json json = { .is_spaced = true };

	if (sums->question.view == VIEW__WAIT) {
		print_waits(&json, &sums->waits, min_t(size_t, most, WALL_LONGEST));
	} else if (sums->question.view == VIEW__THREAD) {
		for (size_t i = 0; i < min(most, sums->nr_threads); i++)
			print_thread(&json, sums->threads[i]);
	} else {
		for (size_t i = 0; i < min(most, sums->rows.nr); i++)
			print_row(&json, sums->rows.all[i], sums->question.view);
	}
	json__exit(&json);
}
