/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf delivers a sample with a deferred user stack when that stack comes, after later records.
 * For a session with needs_order, these functions of util/session.c join the two in order instead.
 */
#ifndef __PERF_FIXES_DEFERRED_IN_ORDER_H
#define __PERF_FIXES_DEFERRED_IN_ORDER_H

#include <errno.h>
#include <inttypes.h>
#include <linux/zalloc.h>
#include "common/deferred-stacks.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/session.h"

static inline int perf_session__add_stack(struct perf_session *session, union perf_event *event)
{
	struct perf_sample stack;
	int err;

	perf_sample__init(&stack, /*all=*/false);
	err = evlist__parse_sample(session->evlist, event, &stack);
	if (!err)
		err = deferred_stacks__add(session->stacks, stack.deferred_cookie,
					   stack.callchain->ips, stack.callchain->nr, &stack);
	perf_sample__exit(&stack);
	return err;
}

static inline bool evlist__defers_stacks(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel->core.attr.defer_callchain)
			return true;
	}
	return false;
}

/* Sees each record as it is read, before it is sorted. Returns 0 or a negative errno. */
static inline int perf_session__await_stacks(struct perf_session *session, union perf_event *event)
{
	bool ends_round = event->header.type == PERF_RECORD_FINISHED_ROUND;

	if (!session->needs_order ||
	    (!ends_round && event->header.type != PERF_RECORD_CALLCHAIN_DEFERRED) ||
	    !evlist__defers_stacks(session->evlist))
		return 0;
	if (!session->stacks) {
		session->stacks = malloc(sizeof(*session->stacks));
		if (!session->stacks)
			return -ENOMEM;
		deferred_stacks__init(session->stacks);
	}
	if (!ends_round)
		return perf_session__add_stack(session, event);
	deferred_stacks__end_round(session->stacks, session);
	return 0;
}

/* Takes the place of evsel__parse_sample() for a record that is being delivered. */
static inline int perf_session__parse_joined(struct perf_session *session, struct evsel *evsel,
					     union perf_event *event, struct perf_sample *sample)
{
	int err = evsel__parse_sample(evsel, event, sample);

	if (err || !session->stacks || event->header.type != PERF_RECORD_SAMPLE)
		return err;
	sample->deferred_callchain = false;
	return deferred_stacks__join(session->stacks, sample);
}

static inline void perf_session__free_stacks(struct perf_session *session)
{
	/* A tool may read its file twice. */
	static bool has_warned;

	if (!session->stacks)
		return;
	if (!has_warned)
		deferred_stacks__warn(session->stacks);
	has_warned = true;
	deferred_stacks__exit(session->stacks);
	zfree(&session->stacks);
}

#endif /* __PERF_FIXES_DEFERRED_IN_ORDER_H */
