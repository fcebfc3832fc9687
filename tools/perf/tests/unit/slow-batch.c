// SPDX-License-Identifier: GPL-2.0
/* perf batch explain's sums, on random schedules, against a count of each nanosecond. */
#include <linux/kernel.h>
#include <stdlib.h>
#include "stat/batch/explain/causes.h"
#include "tests/unit/unit.h"

#define NR_THREADS	5
#define END		20000

static const enum wall_state states[] = { WALL__RUNNING, WALL__SLEEP, WALL__IO, WALL__THROTTLED };
static const char names[] = "a\0b";
static u8 truth[NR_THREADS][END];
static struct wall_call calls[8][3];
static struct wall_stack stacks[8];

static void make_stacks(void)
{
	for (int i = 0; i < 8; i++) {
		for (int depth = 0; depth < 3; depth++)
			calls[i][depth].name = &names[(i >> depth & 1) * 2L];
		stacks[i] = (struct wall_stack){ .calls = calls[i], .nr_calls = 1 + i % 3 };
	}
}

static void play_thread(struct batch_excess *excess, struct wall_thread *thread)
{
	for (u64 start = 0, end; start < END; start = end) {
		struct wall_span span = { thread, states[unit__random(4)], .start = start };

		end = min_t(u64, start + 1 + unit__random(150), END);
		span.end = end;
		if (unit__random(2)) {
			span.stack = &stacks[unit__random(8)];
			span.weight = span.state == WALL__RUNNING || unit__random(2) ?
				      200 : SCHED_WEIGHT_OWN;
		}
		memset(&truth[thread->tid - 1][start], span.state, end - start);
		batch_excess__add_span(excess, &span);
	}
}

static double true_time(const struct window *windows, size_t nr, enum wall_state state)
{
	double ns = 0;

	for (size_t i = 0; i < nr; i++) {
		for (u64 time = windows[i].start; time < windows[i].end; time++)
			ns += truth[windows[i].tid - 1][time] == state;
	}
	return ns / (double)nr;
}

/* Each of the nine rows that a state may have is rounded. */
static void check_sums(const struct batch_excess *excess)
{
	const struct windows *typical = excess->typical_windows;

	for (size_t i = 0; i < ARRAY_SIZE(states); i++) {
		double ns = true_time(&excess->window, 1, states[i]);
		double typical_ns = true_time(typical->all, typical->nr, states[i]);

		for (size_t j = 0; j < excess->nr_rows; j++) {
			const struct excess_row *row = &excess->rows[j];

			CHECK(!j || excess_row__excess(row) <= excess_row__excess(row - 1));
			if (row->row.key.state != states[i])
				continue;
			ns -= (double)row->row.ns;
			typical_ns -= (double)row->typical_ns;
		}
		CHECK(ns > -5 && ns < 5 && typical_ns > -1 && typical_ns < 10);
	}
}

UNIT_TEST(slow_batch_states_are_exact)
{
	make_stacks();
	for (int round = 0; round < 50; round++) {
		struct window chosen = { 1000, 1001 + unit__random(5000), 1 + round % NR_THREADS };
		struct wall_thread threads[NR_THREADS] = {};
		struct wall_cpu_histories histories = {};
		struct windows typical = {};
		struct batch_excess excess;

		for (int i = 0; i < 200; i++) {
			u64 start = unit__random(END - 600), end = start + 1 + unit__random(600);

			windows__offer(&typical, (struct window){ start, end, 1 + i % NR_THREADS });
		}
		windows__keep_typical(&typical);
		batch_excess__init(&excess, chosen, &typical, &histories);
		for (int i = 0; i < NR_THREADS; i++) {
			threads[i].tid = i + 1;
			play_thread(&excess, &threads[i]);
		}
		batch_excess__finish(&excess);
		check_sums(&excess);
		excess.nr_rows = excess_rows__to_causes(excess.rows, excess.nr_rows);
		check_sums(&excess);
		batch_excess__exit(&excess);
		windows__exit(&typical);
	}
}

/* Past the limit, the later batches are as likely to be kept, and the slow and trivial are not. */
UNIT_TEST(slow_batch_typical_is_the_middle_half)
{
	const u64 nr = MAX_WINDOWS * 3ULL / 2;
	struct windows typical = {};
	size_t nr_late = 0;

	for (u64 i = 0; i < nr; i++)
		windows__offer(&typical, (struct window){ i * 1000, i * 1000 + i % 100, 1 });
	windows__keep_typical(&typical);
	CHECK_EQ(typical.nr, MAX_WINDOWS / 2);
	for (size_t i = 0; i < typical.nr; i++) {
		u64 length = window__length(&typical.all[i]);

		CHECK(length >= 24 && length <= 75);
		nr_late += typical.all[i].start >= nr * 500;
	}
	CHECK(nr_late > typical.nr * 49 / 100 && nr_late < typical.nr * 51 / 100);
	windows__exit(&typical);
}
