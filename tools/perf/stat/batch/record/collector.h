/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The thread "perf-batches". It takes batches from a queue and from the shared memory to the
 * sink, so that no boundary waits for formatting or for a disk. The main thread calls these
 * functions. It fills the queue from the control fd, unless the probes' thread does.
 */
#ifndef __PERF_STAT_BATCH_RECORD_COLLECTOR_H
#define __PERF_STAT_BATCH_RECORD_COLLECTOR_H

#include <pthread.h>
#include "stat/batch/record/shm.h"
#include "stat/batch/record/sink.h"

struct batch_collector {
	struct batch_shm	*shm;
	struct batch_sink	*sink;
	/* CLOCK_MONOTONIC at the start. */
	u64			origin;
	pthread_t		thread;

	/* Guards the queue's two counts, @ending and @queue_losses. */
	pthread_mutex_t		lock;
	pthread_cond_t		has_room;
	char			*queue;
	size_t			row_size, capacity;
	u64			nr_pushed, nr_popped;
	bool			ending;
	/* The batches that never got as far as the queue. */
	struct batch_losses	queue_losses;

	/* Held while the first row is printed, which may rename the events. */
	pthread_mutex_t		names_lock;

	/* Only the thread uses these, until it has ended. */
	u64			nr_batches, nr_written;
	struct batch_losses	losses;
	int			err;
};

/* Returns 0 or a negative errno. */
int batch_collector__start(struct batch_collector *collector, struct batch_shm *shm,
			   struct batch_sink *sink, size_t nr_cells, u64 origin);
/* Queues a batch whose start is CLOCK_MONOTONIC. If the queue is full, it waits. */
void batch_collector__push(struct batch_collector *collector, const struct batch *batch,
			   const struct stat_cell *cells);
/* Has the queue written now, with all that was lost on the way to it. */
void batch_collector__flush(struct batch_collector *collector, const struct batch_losses *losses);
/* Ends the thread. May be called again. */
void batch_collector__stop(struct batch_collector *collector);
/* Stops the thread, writes all that is left, and unmaps the shared memory. */
void batch_collector__finish(struct batch_collector *collector, bool workload_has_ended);

#endif /* __PERF_STAT_BATCH_RECORD_COLLECTOR_H */
