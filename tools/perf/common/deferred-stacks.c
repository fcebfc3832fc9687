// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include "common/backlog.h"
#include "common/compat.h"
#include "common/deferred-stacks.h"
#include "common/hash.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/sample.h"
#include "util/session.h"

/* A stack may have been lost, or its thread may sleep for good. So many records wait at most. */
#define MAX_HELD_RECORDS	(1U << 20)

struct user_stack {
	struct list_head	node;
	u64			cookie, time;
	u32			tid, nr;
	u64			ips[];
};

/* A key of by_cookie points to the cookie, which a long cannot hold on every machine. */
static size_t hash_cookie(long key, void *unused __maybe_unused)
{
	u64 cookie = *(const u64 *)key;

	return cookie ^ (cookie >> 32) * 31;
}

static bool same_cookie(long a, long b, void *unused __maybe_unused)
{
	return *(const u64 *)a == *(const u64 *)b;
}

void deferred_stacks__init(struct deferred_stacks *stacks)
{
	*stacks = (struct deferred_stacks){};
	hashmap__init(&stacks->by_cookie, hash_cookie, same_cookie, NULL);
	idmap__init(&stacks->last_by_tid);
	INIT_LIST_HEAD(&stacks->ahead);
}

void deferred_stacks__exit(struct deferred_stacks *stacks)
{
	idmap__free(&stacks->by_cookie);
	hashmap__clear(&stacks->last_by_tid);
	free(stacks->joined);
}

int deferred_stacks__add(struct deferred_stacks *stacks, u64 cookie, const u64 *ips, u64 nr,
			 const struct perf_sample *origin)
{
	struct user_stack *stack = malloc(sizeof(*stack) + nr * sizeof(u64));
	int err;

	if (!stack)
		return -ENOMEM;
	stack->cookie = cookie;
	stack->time = origin->time;
	stack->tid = origin->tid;
	stack->nr = nr;
	memcpy(stack->ips, ips, nr * sizeof(u64));
	err = hashmap__add(&stacks->by_cookie, &stack->cookie, stack);
	if (err) {
		free(stack);
		/* Each event that asks for these records gets a copy. */
		return err == -EEXIST ? 0 : err;
	}
	list_add_tail(&stack->node, &stacks->ahead);
	return 0;
}

/* Frees the stacks that a later one of their thread has replaced by @time. */
static void retire(struct deferred_stacks *stacks, u64 time)
{
	struct user_stack *stack, *next;

	list_for_each_entry_safe(stack, next, &stacks->ahead, node) {
		long tid = (long)stack->tid;
		struct user_stack *old = idmap__find(&stacks->last_by_tid, tid);

		if (stack->time >= time)
			return;
		/* A round is not sorted, and a thread's stacks may be in several rings. */
		if (old && old->time > stack->time)
			old = stack;
		else if (hashmap__set(&stacks->last_by_tid, tid, stack, NULL, NULL))
			return;
		list_del(&stack->node);
		if (old)
			hashmap__delete(&stacks->by_cookie, &old->cookie, NULL, NULL);
		free(old);
	}
}

/* NULL for a sample that has its whole call chain, or none. */
static const u64 *cookie_of(const struct perf_sample *sample)
{
	const struct ip_callchain *chain = sample->callchain;

	if (!chain || chain->nr < 2 || chain->ips[chain->nr - 2] != PERF_CONTEXT_USER_DEFERRED)
		return NULL;
	return &chain->ips[chain->nr - 1];
}

static const struct user_stack *find(const struct deferred_stacks *stacks, const u64 *cookie)
{
	return idmap__find(&stacks->by_cookie, (long)cookie);
}

static bool waits(const struct deferred_stacks *stacks, struct evlist *evlist,
		  union perf_event *event)
{
	struct perf_sample sample;
	const u64 *cookie = NULL;

	if (event->header.type != PERF_RECORD_SAMPLE)
		return false;
	perf_sample__init(&sample, /*all=*/false);
	if (!evlist__parse_sample(evlist, event, &sample))
		cookie = cookie_of(&sample);
	perf_sample__exit(&sample);
	return cookie && !find(stacks, cookie);
}

void deferred_stacks__end_round(struct deferred_stacks *stacks, struct perf_session *session)
{
	struct ordered_events *queue = &session->ordered_events;
	u32 nr_left = queue->nr_events;
	struct ordered_event *queued;

	retire(stacks, queue->last_flush);
	backlog__merge(queue);
	list_for_each_entry(queued, &queue->events, list) {
		if (queued->timestamp > queue->next_flush)
			return;
		if (nr_left-- <= MAX_HELD_RECORDS &&
		    waits(stacks, session->evlist, queued->event)) {
			queue->next_flush = queued->timestamp - 1;
			return;
		}
	}
}

static void append(struct ip_callchain *chain, const u64 *ips, u64 nr)
{
	memcpy(chain->ips + chain->nr, ips, nr * sizeof(*ips));
	chain->nr += nr;
}

int deferred_stacks__join(struct deferred_stacks *stacks, struct perf_sample *sample)
{
	const u64 *cookie = cookie_of(sample), user_context = PERF_CONTEXT_USER;
	const struct user_stack *stack;

	if (!cookie)
		return 0;
	/* Each half comes from one record. */
	if (!stacks->joined)
		stacks->joined = malloc(2UL * PERF_SAMPLE_MAX_SIZE);
	if (!stacks->joined)
		return -ENOMEM;
	stack = find(stacks, cookie);
	stacks->nr_missing += !stack;
	stacks->joined->nr = 0;
	append(stacks->joined, sample->callchain->ips, sample->callchain->nr - 2);
	append(stacks->joined, &user_context, 1);
	if (stack)
		append(stacks->joined, stack->ips, stack->nr);
	else if (sample->cpumode == PERF_RECORD_MISC_USER)
		append(stacks->joined, &sample->ip, 1);
	sample->callchain = stacks->joined;
	return 0;
}

void deferred_stacks__warn(const struct deferred_stacks *stacks)
{
	if (stacks->nr_missing)
		pr_warning("Found no deferred user stack for %" PRIu64 " sample(s).\n",
			   stacks->nr_missing);
}
