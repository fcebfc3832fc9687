// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include "wall/cpu-history.h"

static void add_turn(struct wall_cpu_history *holders, u64 since, const struct wall_thread *thread)
{
	size_t at = holders->nr++ % WALL_HISTORY_LENGTH;

	holders->turns[at].since = since;
	holders->turns[at].thread = thread;
}

void wall_cpu_history__switch(struct wall_cpu_history *holders, u64 time, const struct wall_thread *prev,
			  const struct wall_thread *next)
{
	size_t last = (holders->nr - 1) % WALL_HISTORY_LENGTH;

	/* One application's file lacks the switches between others: the two known ones share. */
	if (!holders->nr)
		add_turn(holders, 0, prev);
	else if (holders->turns[last].thread == &wall_idle)
		holders->turns[last].thread = prev;
	else if (holders->turns[last].thread != prev)
		add_turn(holders, (holders->turns[last].since + time) / 2, prev);
	add_turn(holders, time, next);
}

void wall_cpu_history__charge(const struct wall_cpu_history *holders, const struct wall_span *span,
			  void (*charge)(void *ctx, const struct wall_span *span,
					 const struct wall_thread *holder, u64 ns), void *ctx)
{
	u64 nr = holders ? holders->nr : 0, end = span->end;

	for (u64 i = nr; i && nr - i < WALL_HISTORY_LENGTH && end > span->start; i--) {
		const struct wall_thread *holder = holders->turns[(i - 1) % WALL_HISTORY_LENGTH].thread;
		u64 start = max(holders->turns[(i - 1) % WALL_HISTORY_LENGTH].since, span->start);

		if (start >= end)
			continue;
		/* Its own turn began with the sample of the switch, just before the record. */
		if (holder == span->thread && i > 1)
			holder = holders->turns[(i - 2) % WALL_HISTORY_LENGTH].thread;
		charge(ctx, span, holder, end - start);
		end = start;
	}
	if (end > span->start)
		charge(ctx, span, NULL, end - span->start);
}
