/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Joins deferred user stacks to their samples. With --call-graph fp,defer a sample's call chain
 * ends with a cookie, and the kernel writes the user stack when the thread returns to user space.
 *
 * Some reports need their records in order. So a sample that waits for its stack stays in perf's
 * queue of sorted records, and holds back all that follow it.
 */
#ifndef __PERF_COMMON_DEFERRED_STACKS_H
#define __PERF_COMMON_DEFERRED_STACKS_H

#include <linux/list.h>
#include <linux/types.h>
#include "util/hashmap.h"

struct ip_callchain;
struct perf_sample;
struct perf_session;

struct deferred_stacks {
	struct hashmap		by_cookie;
	/* The stacks whose time the delivery has not reached, as they were read. */
	struct list_head	ahead;
	/* Each thread's last stack before those: a sample just after it may still use it. */
	struct hashmap		last_by_tid;
	/* The call chain of the sample that is being delivered. */
	struct ip_callchain	*joined;
	/* Samples that were delivered without their user stack. */
	u64			nr_missing;
};

void deferred_stacks__init(struct deferred_stacks *stacks);
void deferred_stacks__exit(struct deferred_stacks *stacks);
/* @origin has the record's thread and time. Returns 0 or -ENOMEM. */
int deferred_stacks__add(struct deferred_stacks *stacks, u64 cookie, const u64 *ips, u64 nr,
			 const struct perf_sample *origin);
/* Call it before perf ends a round: it limits what the queue then delivers. */
void deferred_stacks__end_round(struct deferred_stacks *stacks, struct perf_session *session);
/* Gives @sample an ordinary call chain, which lasts until the next call. Returns 0 or -ENOMEM. */
int deferred_stacks__join(struct deferred_stacks *stacks, struct perf_sample *sample);
/* Says how many samples got no user stack, if any. */
void deferred_stacks__warn(const struct deferred_stacks *stacks);

#endif /* __PERF_COMMON_DEFERRED_STACKS_H */
