// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include "wall/cpu-history.h"

static void add_run(struct wall_cpu_history *history, u64 since, const struct wall_thread *thread)
{
	size_t at = history->nr++ % WALL_HISTORY_LENGTH;

	history->runs[at].since = since;
	history->runs[at].thread = thread;
}

/*
 * A recording of one application lacks the switches between other tasks. If @prev is not the
 * thread that last got the CPU, each of the two gets half of the time since, and idle gets none.
 */
void wall_cpu_history__switch(struct wall_cpu_history *history, u64 time,
			      const struct wall_thread *prev, const struct wall_thread *next)
{
	size_t last = (history->nr - 1) % WALL_HISTORY_LENGTH;

	if (!history->nr)
		add_run(history, 0, prev);
	else if (history->runs[last].thread == &wall_idle)
		history->runs[last].thread = prev;
	else if (history->runs[last].thread != prev)
		add_run(history, (history->runs[last].since + time) / 2, prev);
	add_run(history, time, next);
}

void wall_cpu_history__split(const struct wall_cpu_history *history, const struct wall_span *span,
			     wall_part_fn *take, void *ctx)
{
	u64 nr = history ? history->nr : 0, end = span->end;

	for (u64 i = nr; i && nr - i < WALL_HISTORY_LENGTH && end > span->start; i--) {
		size_t at = (i - 1) % WALL_HISTORY_LENGTH;
		const struct wall_thread *other = history->runs[at].thread;
		u64 start = max(history->runs[at].since, span->start);

		if (start >= end)
			continue;
		/* The sample of a switch comes just before the switch record that ends the wait. */
		if (other == span->thread && i > 1)
			other = history->runs[(i - 2) % WALL_HISTORY_LENGTH].thread;
		take(ctx, span, other, end - start);
		end = start;
	}
	if (end > span->start)
		take(ctx, span, NULL, end - span->start);
}
