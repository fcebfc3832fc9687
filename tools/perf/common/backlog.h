/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sorts records for perf's queue in bulk. perf puts each record in place by walking a list from
 * the previous one, past a record of every other busy CPU. So once the queue is long, records
 * wait in a backlog until the next flush, and are then sorted and merged in. The order is the
 * same as perf's: by time, and then by arrival. See patches/common-backlog.cocci.
 */
#ifndef __PERF_COMMON_BACKLOG_H
#define __PERF_COMMON_BACKLOG_H

#include "util/ordered-events.h"

/* In a shorter queue, the walk is faster. */
#define MIN_QUEUE_FOR_BACKLOG 2048

/*
 * Call for each record, with the one before it, which is NULL if the queue was empty.
 * Returns false if the caller has to put @event in the list.
 */
bool backlog__add(struct ordered_events *queue, struct ordered_event *last,
		  struct ordered_event *event);
/* Call before reading more of the queue's list than its first record. */
void backlog__merge(struct ordered_events *queue);

#endif /* __PERF_COMMON_BACKLOG_H */
