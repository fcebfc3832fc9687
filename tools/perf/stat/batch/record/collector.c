// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include <linux/time_types.h>
#include <linux/zalloc.h>
#include <stdlib.h>
#include <string.h>
#include "common/clock.h"
#include "common/spawn.h"
#include "stat/batch/record/collector.h"

#define QUEUE_SIZE	(1UL << 20)
#define MIN_QUEUE_ROWS	16UL
/* The longest that a batch waits to be written. */
#define PERIOD		(100ULL * NSEC_PER_MSEC)

/* On x86, perf's own short list of system calls hides the system's. */
#if !defined(SYS_set_robust_list) && defined(__x86_64__)
#define SYS_set_robust_list 273
#elif !defined(SYS_set_robust_list) && defined(__i386__)
#define SYS_set_robust_list 311
#endif

struct queued {
	struct batch		batch;
	struct stat_cell	cells[];
};

static struct queued *queued_at(const struct batch_collector *collector, u64 index)
{
	return (void *)(collector->queue + index % collector->capacity * collector->row_size);
}

/* After a write error, batches are still taken and counted, so the program runs on as before. */
static void check(struct batch_collector *collector, int err)
{
	if (err)
		fprintf(stderr, "perf: cannot write the batches: %s\n", strerror(-err));
	collector->err = err;
}

static void pass_on(void *ctx, struct batch *batch, const struct stat_cell *cells)
{
	struct batch_collector *collector = ctx;
	bool is_first = !collector->nr_batches;

	collector->nr_batches += batch__is_numbered(batch);
	batch->number = collector->nr_batches;
	batch->start -= min(batch->start, collector->origin);
	if (collector->err)
		return;

	if (is_first)
		pthread_mutex_lock(&collector->names_lock);
	check(collector, collector->sink->add(collector->sink, batch, cells));
	if (is_first)
		pthread_mutex_unlock(&collector->names_lock);
}

/* Passes on the queue's batches. Returns true if no more will be queued. */
static bool drain_queue(struct batch_collector *collector)
{
	u64 next = collector->nr_popped, end;
	bool ending;

	pthread_mutex_lock(&collector->lock);
	end = collector->nr_pushed;
	ending = collector->ending;
	pthread_mutex_unlock(&collector->lock);

	for (; next != end; next++) {
		struct queued *row = queued_at(collector, next);

		pass_on(collector, &row->batch, row->cells);
	}

	pthread_mutex_lock(&collector->lock);
	collector->nr_popped = end;
	pthread_cond_signal(&collector->has_room);
	pthread_mutex_unlock(&collector->lock);
	return ending;
}

static void count_losses(struct batch_collector *collector)
{
	struct batch_losses *losses = &collector->losses, *more = &collector->queue_losses;

	memset(losses->nr, 0, sizeof(losses->nr));
	batch_shm__count_losses(collector->shm, losses);
	pthread_mutex_lock(&collector->lock);
	for (int i = 0; i < NR_BATCH_LOSSES; i++)
		losses->nr[i] += more->nr[i];
	if (more->nr[BATCH_LOSS__NO_EVENTS])
		memcpy(losses->reason, more->reason, sizeof(losses->reason));
	pthread_mutex_unlock(&collector->lock);
}

static void flush(struct batch_collector *collector)
{
	if (!collector->err)
		check(collector, collector->sink->flush(collector->sink, &collector->losses));
	if (!collector->err)
		collector->nr_written = collector->nr_batches;
}

/*
 * Holds a robust futex, so that programs stop filling the memory if perf is killed. A robust
 * mutex would keep its list in that memory, where they can overwrite it. This replaces
 * glibc's list, which is safe as the thread holds no robust mutex.
 */
static void hold_reader_futex(struct perfctl_shared *shared)
{
	static struct robust_list_head head;
	static struct robust_list entry = { &head.list };

	head.list.next = &entry;
	head.futex_offset = (long)((uintptr_t)&shared->reader - (uintptr_t)&entry);
	__atomic_store_n(&shared->reader, syscall(SYS_gettid), __ATOMIC_RELAXED);
	syscall(SYS_set_robust_list, &head, sizeof(head));
}

static void *collect(void *arg)
{
	struct batch_collector *collector = arg;
	struct batch_ring *ring = &collector->shm->ring;
	/* SYS_futex takes this, even where a 32-bit libc has a 64-bit time_t. */
	const struct __kernel_old_timespec period = { .tv_nsec = PERIOD };

	hold_reader_futex(ring->shared);
	raise_priority();
	for (;;) {
		u32 nr_wakeups = __atomic_load_n(&ring->shared->wakeups, __ATOMIC_SEQ_CST);

		if (drain_queue(collector))
			break;
		batch_ring__drain(ring, pass_on, collector);
		count_losses(collector);
		flush(collector);
		syscall(SYS_futex, &ring->shared->wakeups, FUTEX_WAIT, nr_wakeups, &period, NULL,
			0);
	}
	__atomic_store_n(&ring->shared->reader, 0, __ATOMIC_RELAXED);
	return NULL;
}

int batch_collector__start(struct batch_collector *collector, struct batch_shm *shm,
			   struct batch_sink *sink, size_t nr_cells, u64 origin)
{
	size_t row_size = sizeof(struct queued) + nr_cells * sizeof(struct stat_cell);
	int err;

	*collector = (struct batch_collector){
		.shm = shm, .sink = sink, .origin = origin,
		.lock = PTHREAD_MUTEX_INITIALIZER, .has_room = PTHREAD_COND_INITIALIZER,
		.names_lock = PTHREAD_MUTEX_INITIALIZER,
		.row_size = row_size,
		.capacity = max_t(size_t, QUEUE_SIZE / row_size, MIN_QUEUE_ROWS),
	};
	collector->queue = calloc(collector->capacity, row_size);
	err = collector->queue ? spawn_thread(&collector->thread, collect, collector) : -ENOMEM;
	if (err)
		zfree(&collector->queue);
	else
		pthread_setname_np(collector->thread, "perf-batches");
	return err;
}

void batch_collector__push(struct batch_collector *collector, const struct batch *batch,
			   const struct stat_cell *cells)
{
	struct queued *row = queued_at(collector, collector->nr_pushed);
	bool wake;

	pthread_mutex_lock(&collector->lock);
	while (collector->nr_pushed - collector->nr_popped == collector->capacity)
		pthread_cond_wait(&collector->has_room, &collector->lock);
	row->batch = *batch;
	memcpy(row->cells, cells, collector->row_size - sizeof(*row));
	wake = !(++collector->nr_pushed % (collector->capacity / 4));
	pthread_mutex_unlock(&collector->lock);

	if (wake)
		perfctl_wake_reader(collector->shm->ring.shared);
}

void batch_collector__flush(struct batch_collector *collector, const struct batch_losses *losses)
{
	pthread_mutex_lock(&collector->lock);
	collector->queue_losses = *losses;
	pthread_mutex_unlock(&collector->lock);
	perfctl_wake_reader(collector->shm->ring.shared);
}

void batch_collector__stop(struct batch_collector *collector)
{
	if (!collector->queue)
		return;
	pthread_mutex_lock(&collector->lock);
	collector->ending = true;
	pthread_mutex_unlock(&collector->lock);
	perfctl_wake_reader(collector->shm->ring.shared);
	pthread_join(collector->thread, NULL);
	zfree(&collector->queue);
}

void batch_collector__finish(struct batch_collector *collector, bool workload_has_ended)
{
	struct batch_shm *shm = collector->shm;

	batch_collector__stop(collector);
	batch_ring__close(&shm->ring, pass_on, collector);
	count_losses(collector);
	collector->losses.nr[BATCH_LOSS__OUTLIVED] = batch_shm__unmap(shm) &&
						     workload_has_ended;
	flush(collector);
	if (!collector->err)
		check(collector, collector->sink->finish(collector->sink));
}
