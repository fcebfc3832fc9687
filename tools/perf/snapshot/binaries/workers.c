// SPDX-License-Identifier: GPL-2.0
#include <semaphore.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include "common/clock.h"
#include "common/spawn.h"
#include "snapshot/binaries/workers.h"

/*
 * A queue gets another thread when no job has started for this long times its number of
 * threads. A few jobs may hang on another file system in their path, and must not stop the
 * rest.
 */
#define STALL_NS		(50ULL * NSEC_PER_MSEC)
#define MAX_QUEUE_THREADS	32
#define MAX_THREADS		1024

struct fs_queue {
	struct list_head	node, jobs;
	u64			dev;
	unsigned int		nr_threads;
	/* When a job or a thread last started, and since when no job has finished. */
	u64			moved, silent_since;
};

/* Static, as a thread that hangs outlives the recorder. */
static struct {
	/* Never held across I/O. */
	pthread_mutex_t		lock;
	struct list_head	queues;
	/* The queue to use when there is no memory for a new one. */
	struct fs_queue		spare;
	unsigned int		nr_threads;
	sem_t			work, finished, handover;
	/* Whether a thread waits in reserve, and the queue that it has been given. */
	bool			has_reserve;
	struct fs_queue		*handed;
	pthread_t		starter;
	bool			stop;
} workers;

static struct fs_job *next_job(struct fs_queue *queue)
{
	struct fs_job *job = list_first_entry_or_null(&queue->jobs, struct fs_job, node);

	if (!job || workers.stop)
		return NULL;
	list_del(&job->node);
	job->started = clock__ns(CLOCK_MONOTONIC);
	queue->moved = job->started;
	return job;
}

static void free_if_idle(struct fs_queue *queue)
{
	if (queue->nr_threads || !list_empty(&queue->jobs) || queue == &workers.spare)
		return;
	list_del(&queue->node);
	free(queue);
}

static void finish(struct fs_job *job)
{
	job->queue->silent_since = clock__ns(CLOCK_MONOTONIC);
	job->queue = NULL;
	__atomic_store_n(&job->done, true, __ATOMIC_RELEASE);
	if (job->awaited)
		sem_post(&workers.finished);
	if (job->detached) {
		pthread_mutex_unlock(&workers.lock);
		job->destroy(job);
		pthread_mutex_lock(&workers.lock);
	}
}

static void serve(struct fs_queue *queue)
{
	struct fs_job *job;

	while ((job = next_job(queue))) {
		pthread_mutex_unlock(&workers.lock);
		job->run(job);
		pthread_mutex_lock(&workers.lock);
		finish(job);
	}
	/* Whatever threads are left, the next job need not wait for them. */
	queue->moved = 0;
	queue->nr_threads--;
	workers.nr_threads--;
	free_if_idle(queue);
}

/* One thread stays, since starting one costs more than a tick's look at a JIT's files. */
static struct fs_queue *wait_in_reserve(void)
{
	struct fs_queue *queue;

	if (workers.stop || workers.has_reserve)
		return NULL;
	workers.has_reserve = true;
	pthread_mutex_unlock(&workers.lock);
	sem_wait(&workers.handover);
	pthread_mutex_lock(&workers.lock);
	queue = workers.handed;
	workers.handed = NULL;
	workers.has_reserve = false;
	return queue;
}

static void *worker_thread(void *arg)
{
	pthread_mutex_lock(&workers.lock);
	for (struct fs_queue *queue = arg; queue; queue = wait_in_reserve())
		serve(queue);
	pthread_mutex_unlock(&workers.lock);
	return NULL;
}

/* Sets @soon if some queue may need a thread later. */
static struct fs_queue *needs_thread(u64 now, bool *soon)
{
	struct fs_queue *queue;

	*soon = false;
	list_for_each_entry(queue, &workers.queues, node) {
		if (list_empty(&queue->jobs) || queue->nr_threads >= MAX_QUEUE_THREADS)
			continue;
		*soon = true;
		if (now - queue->moved >= STALL_NS * (queue->nr_threads ?: 1) &&
		    workers.nr_threads < MAX_THREADS)
			return queue;
	}
	return NULL;
}

static void count_thread(struct fs_queue *queue, u64 now)
{
	queue->moved = now;
	queue->nr_threads++;
	workers.nr_threads++;
}

static void add_thread(struct fs_queue *queue, u64 now)
{
	pthread_t thread;
	int err;

	count_thread(queue, now);
	pthread_mutex_unlock(&workers.lock);
	err = spawn_thread(&thread, worker_thread, queue);
	if (!err)
		pthread_detach(thread);
	pthread_mutex_lock(&workers.lock);
	if (!err)
		return;
	queue->nr_threads--;
	workers.nr_threads--;
	free_if_idle(queue);
}

static void wait_until(sem_t *sem, u64 deadline)
{
	struct timespec time = timespec__from_ns(deadline);

	if (deadline == NEVER)
		sem_wait(sem);
	else
		sem_clockwait(sem, CLOCK_MONOTONIC, &time);
}

static void *starter_thread(void *arg)
{
	prctl(PR_SET_NAME, "perf-binaries");
	pthread_mutex_lock(&workers.lock);
	while (!workers.stop) {
		u64 now = clock__ns(CLOCK_MONOTONIC);
		bool soon;
		struct fs_queue *queue = needs_thread(now, &soon);

		if (queue) {
			add_thread(queue, now);
			continue;
		}
		pthread_mutex_unlock(&workers.lock);
		wait_until(&workers.work, soon ? now + STALL_NS : NEVER);
		pthread_mutex_lock(&workers.lock);
	}
	pthread_mutex_unlock(&workers.lock);
	return arg;
}

static struct fs_queue *fs_queue__init(struct fs_queue *queue, u64 dev)
{
	queue->dev = dev;
	INIT_LIST_HEAD(&queue->jobs);
	list_add(&queue->node, &workers.queues);
	return queue;
}

int fs_workers__start(void)
{
	mutex__init_inheriting(&workers.lock);
	INIT_LIST_HEAD(&workers.queues);
	fs_queue__init(&workers.spare, 0);
	sem_init(&workers.work, 0, 0);
	sem_init(&workers.finished, 0, 0);
	sem_init(&workers.handover, 0, 0);
	return spawn_thread(&workers.starter, starter_thread, NULL);
}

void fs_workers__stop(void)
{
	pthread_mutex_lock(&workers.lock);
	workers.stop = true;
	pthread_mutex_unlock(&workers.lock);
	sem_post(&workers.handover);
	sem_post(&workers.work);
	pthread_join(workers.starter, NULL);
}

static struct fs_queue *queue_of(u64 dev)
{
	struct fs_queue *queue;

	list_for_each_entry(queue, &workers.queues, node) {
		if (queue->dev == dev)
			return queue;
	}
	queue = calloc(1, sizeof(*queue));
	return queue ? fs_queue__init(queue, dev) : &workers.spare;
}

void fs_workers__add(struct fs_job *job, u64 dev)
{
	u64 now = clock__ns(CLOCK_MONOTONIC);
	struct fs_queue *queue;
	sem_t *to_wake = NULL;
	bool first;

	pthread_mutex_lock(&workers.lock);
	queue = queue_of(dev);
	first = list_empty(&queue->jobs);
	/* The timeout starts afresh for a queue that was last seen to work. */
	if (first && (!queue->nr_threads || !queue->moved))
		queue->silent_since = now;
	job->done = false;
	job->started = 0;
	job->queue = queue;
	list_add_tail(&job->node, &queue->jobs);
	if (!queue->nr_threads && workers.has_reserve && !workers.handed) {
		count_thread(queue, now);
		workers.handed = queue;
		to_wake = &workers.handover;
	} else if (first || queue == workers.handed) {
		/* The starter must know of each job that waits behind one which may hang. */
		to_wake = &workers.work;
	}
	pthread_mutex_unlock(&workers.lock);
	if (to_wake)
		sem_post(to_wake);
}

bool fs_workers__wait(struct fs_job *job, u64 timeout_ns)
{
	bool done;

	pthread_mutex_lock(&workers.lock);
	while (job->queue) {
		u64 deadline = (job->started ?: job->queue->silent_since) + timeout_ns;

		if (clock__ns(CLOCK_MONOTONIC) >= deadline)
			break;
		job->awaited = true;
		pthread_mutex_unlock(&workers.lock);
		wait_until(&workers.finished, deadline);
		pthread_mutex_lock(&workers.lock);
		job->awaited = false;
	}
	done = job->done;
	pthread_mutex_unlock(&workers.lock);
	return done;
}

void fs_workers__drop(struct fs_job *job)
{
	bool running;

	pthread_mutex_lock(&workers.lock);
	running = job->queue && job->started;
	job->detached = running;
	if (job->queue && !running) {
		list_del(&job->node);
		free_if_idle(job->queue);
	}
	pthread_mutex_unlock(&workers.lock);
	if (!running)
		job->destroy(job);
}
