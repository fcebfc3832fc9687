/* SPDX-License-Identifier: GPL-2.0 */
/* Sums of a file's spans. */
#ifndef __PERF_WALL_SUMS_H
#define __PERF_WALL_SUMS_H

#include "wall/input.h"

#define WALL_LONGEST	20
/* Wake-to-run times are kept to within 1 part in 64. */
#define STEP_BITS	6
#define WALL_STEPS	(64 << STEP_BITS)

enum wall_view {
	VIEW__SUMMARY,
	VIEW__THREAD,
	VIEW__STACK,
	VIEW__WAKER,
	VIEW__PREEMPTOR,
	VIEW__WAIT,
};

/* What a view leaves out is 0. */
struct wall_key {
	const struct wall_thread	*thread, *other;
	const struct wall_stack		*stack;
	const char			*comm;
	unsigned long			state;
};

struct wall_row {
	struct wall_key	key;
	/* Of spans; for running, of samples. */
	u64		ns, count;
};

struct wall_sums {
	struct wall_input	input;
	enum wall_view		view;
	struct hashmap		by_key;
	u64			wake_to_run[WALL_STEPS], nr_wakeups, slowest_wakeup;
	struct wall_span	longest[WALL_LONGEST];

	/* The results, each with the most time first. */
	struct wall_thread	**threads;
	struct wall_row		**rows;
	size_t			nr_threads, nr_rows;
};

/* Says what goes wrong. Call wall_sums__exit() either way. */
int wall_sums__read(struct wall_sums *sums, const struct wall_selection *selection,
		     enum wall_view view);
void wall_sums__exit(struct wall_sums *sums);
u64 wall_sums__wake_to_run(const struct wall_sums *sums, unsigned int percentile);

/* Its time in the states from @first to @last. */
u64 wall_thread__time(const struct wall_thread *thread, enum wall_state first,
		      enum wall_state last);

static inline u64 wall_thread__lifetime(const struct wall_thread *thread)
{
	return wall_thread__time(thread, WALL__RUNNING, WALL__UNKNOWN);
}

#endif /* __PERF_WALL_SUMS_H */
