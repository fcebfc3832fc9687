/* SPDX-License-Identifier: GPL-2.0 */
/* Adds spans up into what one view shows. */
#ifndef __PERF_WALL_SUMS_H
#define __PERF_WALL_SUMS_H

#include "wall/paths.h"
#include "wall/roles.h"
#include "wall/waits.h"

enum wall_view {
	VIEW__SUMMARY,
	VIEW__THREAD,
	VIEW__STACK,
	VIEW__WAKER,
	VIEW__PREEMPTOR,
	VIEW__WAIT,
	VIEW__PATH,
};

struct wall_question {
	enum wall_view	view;
	/* It is for a person, so threads that do the same are grouped. */
	bool		groups;
	/* Idle crowds are folded; only the time under the function of --symbol counts. */
	bool		folds, under_symbol;
};

struct wall_sums {
	struct wall_question		question;
	struct wall_cpu_histories	*histories;
	struct wall_paths		paths;
	/* Each thread's time by state and stack. */
	struct wall_rows		stacks;

	/* wall_sums__finish() completes the rest. The summary has its paths in @path_rows. */
	struct wall_rows		rows, path_rows;
	struct wall_waits		waits;
	struct wall_roles		roles;
	/* The busiest first. */
	struct wall_thread		**threads;
	size_t				nr_threads, max_threads;
};

static inline bool wall_question__has_paths(const struct wall_question *question)
{
	return question->view == VIEW__SUMMARY || question->view == VIEW__PATH;
}

static inline bool wall_question__needs_stacks(const struct wall_question *question)
{
	return question->folds || question->groups || question->under_symbol ||
	       (question->view != VIEW__THREAD && question->view != VIEW__PREEMPTOR);
}

static inline bool wall_question__needs_histories(const struct wall_question *question)
{
	return wall_question__has_paths(question) || question->view == VIEW__THREAD ||
	       question->view == VIEW__PREEMPTOR;
}

void wall_sums__init(struct wall_sums *sums, struct wall_question question,
		     struct wall_cpu_histories *histories);
/* The threads must still be there. It also takes sums that are all zeroes. */
void wall_sums__exit(struct wall_sums *sums);

/* These take a void pointer, to serve as a sink. The second is for unselected threads. */
void wall_sums__add_span(void *ctx, const struct wall_span *span);
void wall_sums__add_other_span(void *ctx, const struct wall_span *span);
/* Call after the last span. */
void wall_sums__finish(struct wall_sums *sums);

#endif /* __PERF_WALL_SUMS_H */
