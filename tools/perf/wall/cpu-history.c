// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include "common/array.h"
#include "wall/alloc.h"
#include "wall/cpu-history.h"

#define MAX_CPU 0xffff

void wall_cpu_histories__exit(struct wall_cpu_histories *histories)
{
	for (size_t cpu = 0; cpu < histories->nr_cpus; cpu++)
		free(histories->cpus[cpu].runs);
	free(histories->cpus);
}

static struct wall_run *run_at(const struct wall_cpu_history *history, u64 index)
{
	return &history->runs[index % WALL_HISTORY_LENGTH];
}

static void add_run(struct wall_cpu_history *history, u64 since, const struct wall_thread *thread)
{
	if (history->nr == history->capacity && history->nr < WALL_HISTORY_LENGTH)
		wall__need_memory(array__grow(&history->runs, &history->capacity,
					      max_t(size_t, 2 * history->capacity, 64),
					      sizeof(*history->runs)));
	*run_at(history, history->nr++) = (struct wall_run){ since, thread };
}

/*
 * If @prev is not the thread that last got the CPU, switches between other tasks are missing. In an
 * exact file no thread was waiting then. In any other, each of the two gets half of the time
 * since, and idle gets none.
 */
void wall_cpu_histories__switch(struct wall_cpu_histories *histories, int cpu, u64 time,
				const struct wall_thread *prev, const struct wall_thread *next)
{
	struct wall_cpu_history *history;
	struct wall_run *last;

	if (cpu < 0 || cpu > MAX_CPU)
		return;
	wall__need_memory(array__make_room(&histories->cpus, &histories->nr_cpus, (size_t)cpu));
	history = &histories->cpus[cpu];
	last = history->nr ? run_at(history, history->nr - 1) : NULL;
	if (!last)
		add_run(history, 0, prev);
	else if (histories->is_exact || last->thread == &wall_idle)
		last->thread = prev;
	else if (last->thread != prev)
		add_run(history, (last->since + time) / 2, prev);
	add_run(history, time, next);
}

static const struct wall_cpu_history *history_of(const struct wall_cpu_histories *histories,
						 int cpu)
{
	static const struct wall_cpu_history empty;

	return (size_t)cpu < histories->nr_cpus ? &histories->cpus[cpu] : &empty;
}

static u64 oldest(const struct wall_cpu_history *history)
{
	return history->nr - min_t(u64, history->nr, WALL_HISTORY_LENGTH);
}

/* The number of the first run that began after @time. It is most often among the latest. */
static u64 first_after(const struct wall_cpu_history *history, u64 time)
{
	u64 low = oldest(history), high = history->nr;

	for (u64 step = 1; high - low > step; step *= 2) {
		if (run_at(history, high - step)->since <= time)
			low = high - step;
		else
			high -= step;
	}
	while (low < high) {
		u64 middle = (low + high) / 2;

		if (run_at(history, middle)->since > time)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

/* Who ran before the run @next. */
static const struct wall_thread *holder_before(const struct wall_cpu_history *history, u64 next,
					       const struct wall_thread *waiter)
{
	/* The sample of a switch comes just before the switch record that ends the wait. */
	if (next > oldest(history) && run_at(history, next - 1)->thread == waiter)
		next--;
	return next > oldest(history) ? run_at(history, next - 1)->thread : NULL;
}

static void probe(const struct wall_cpu_history *history, const struct wall_span *span, u64 start,
		  u64 end, wall_part_fn *take, void *ctx)
{
	for (int left = WALL_SPLIT_PROBES; left; left--) {
		u64 ns = (end - start) / left, time = wall__any_moment(start, ns);

		take(ctx, span, holder_before(history, first_after(history, time), span->thread),
		     ns);
		start += ns;
	}
}

static void split_leg(struct wall_cpu_histories *histories, const struct wall_span *span, int cpu,
		      u64 start, u64 end, wall_part_fn *take, void *ctx)
{
	const struct wall_cpu_history *history = history_of(histories, cpu);
	u64 next = first_after(history, start), nr_parts = history->nr - next;

	if (nr_parts > WALL_SPLIT_PROBES && nr_parts > histories->parts_left) {
		probe(history, span, start, end, take, ctx);
		return;
	}
	if (nr_parts > WALL_SPLIT_PROBES)
		histories->parts_left -= nr_parts;
	for (; start < end; next++) {
		u64 until = next < history->nr ? min(run_at(history, next)->since, end) : end;

		if (until > start)
			take(ctx, span, holder_before(history, next, span->thread), until - start);
		start = max(start, until);
	}
}

void wall_cpu_histories__split(struct wall_cpu_histories *histories, const struct wall_span *span,
			       wall_part_fn *take, void *ctx)
{
	const struct wall_thread *thread = span->thread;
	u64 start = span->start;

	for (size_t i = 0; i <= thread->nr_moves && start < span->end; i++) {
		bool is_last = i == thread->nr_moves;
		u64 end = is_last ? span->end : min(thread->moves[i].until, span->end);

		if (start < end)
			split_leg(histories, span, is_last ? span->cpu : thread->moves[i].cpu,
				  start, end, take, ctx);
		start = max(start, end);
	}
}

const struct wall_thread *wall_cpu_histories__holder(const struct wall_cpu_histories *histories,
						     const struct wall_span *span, u64 time)
{
	const struct wall_thread *thread = span->thread;
	const struct wall_cpu_history *history;
	size_t i = 0;

	while (i < thread->nr_moves && thread->moves[i].until <= time)
		i++;
	history = history_of(histories, i < thread->nr_moves ? thread->moves[i].cpu : span->cpu);
	return holder_before(history, first_after(history, time), thread);
}
