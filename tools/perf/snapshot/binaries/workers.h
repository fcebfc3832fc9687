/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs jobs on file systems that may hang. Each file system has its own queue, and threads only
 * while it has jobs, so one that hangs holds up no other. Any thread may add a job.
 *
 * One thread starts all the workers. So they get its normal priority, whoever adds a job, and a
 * file that they have open is soon closed again.
 */
#ifndef __PERF_SNAPSHOT_WORKERS_H
#define __PERF_SNAPSHOT_WORKERS_H

#include <linux/list.h>
#include <linux/types.h>

struct fs_queue;

/* Work that may wait for a file system for ever. */
struct fs_job {
	void			(*run)(struct fs_job *job);
	/* Frees the job. It must not wait. */
	void			(*destroy)(struct fs_job *job);
	/* Nobody wants its result, so it is destroyed once it has run. */
	bool			detached;

	/* The rest is private. */
	bool			done, awaited;
	struct list_head	node;
	/* Set until it is done. */
	struct fs_queue		*queue;
	u64			started;
};

int fs_workers__start(void);
/* Leaves the threads that hang to the process's exit. */
void fs_workers__stop(void);

/* @dev names the queue, as a rule by its file system. A job that is done may be added again. */
void fs_workers__add(struct fs_job *job, u64 dev);
/*
 * Waits until the job is done. Returns false if the file system has not answered for
 * @timeout_ns. Only one thread at a time may wait.
 */
bool fs_workers__wait(struct fs_job *job, u64 timeout_ns);
/* Destroys the job, now or when it has finished. If it has not started, it never does. */
void fs_workers__drop(struct fs_job *job);

static inline bool fs_job__is_done(const struct fs_job *job)
{
	return __atomic_load_n(&job->done, __ATOMIC_ACQUIRE);
}

#endif /* __PERF_SNAPSHOT_WORKERS_H */
