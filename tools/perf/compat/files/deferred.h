/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Joins deferred user stacks to their samples. With --call-graph fp,defer a sample's call chain
 * ends with a cookie, and the kernel writes the user stack when the thread returns to user space.
 *
 * The latency report and perf wall need their records in order. So a sample that waits for its
 * stack stays in perf's queue of sorted records, and holds back all that follow it.
 */
#ifndef __PERF_COMPAT_FILES_DEFERRED_H
#define __PERF_COMPAT_FILES_DEFERRED_H

#include <linux/list.h>
#include "compat/files/format.h"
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
int deferred_stacks__add(struct deferred_stacks *stacks,
			 const struct newer_callchain_record *record,
			 const struct perf_sample *origin);
/* Call it before perf ends a round: it limits what the queue then delivers. */
void deferred_stacks__end_round(struct deferred_stacks *stacks, struct perf_session *session);
/* Gives @sample an ordinary call chain, which lasts until the next call. Returns 0 or -ENOMEM. */
int deferred_stacks__join(struct deferred_stacks *stacks, struct perf_sample *sample);

#endif /* __PERF_COMPAT_FILES_DEFERRED_H */
