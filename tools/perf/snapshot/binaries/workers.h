/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_WORKERS_H
#define __PERF_SNAPSHOT_WORKERS_H

#include <linux/list.h>
#include <linux/types.h>
#include <stdbool.h>

struct fs_queue;

/* Something that may wait for a file system for ever. */
struct fs_job {
	void			(*run)(struct fs_job *job);
	/* Frees it. Must not wait. */
	void			(*destroy)(struct fs_job *job);
	/* Nobody wants its result, so it is destroyed once it has run. */
	bool			detached;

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
/* For one thread at a time. False if the file system has not answered for that long. */
bool fs_workers__wait(struct fs_job *job, u64 timeout_ns);
/* Destroys it, now or when it has finished. If it has not started, it never does. */
void fs_workers__drop(struct fs_job *job);

static inline bool fs_job__is_done(const struct fs_job *job)
{
	return __atomic_load_n(&job->done, __ATOMIC_ACQUIRE);
}

#endif /* __PERF_SNAPSHOT_WORKERS_H */
