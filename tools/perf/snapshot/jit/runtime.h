/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A runtime is a process that generates code. This finds out who and where it is, and opens its
 * files. Those are another user's, so no path may lead out of the process's root, or to anything
 * but a regular file of its own. It may wait for a file system, so it is for a worker.
 */
#ifndef __PERF_SNAPSHOT_JIT_RUNTIME_H
#define __PERF_SNAPSHOT_JIT_RUNTIME_H

#include <linux/types.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <time.h>

/* Two processes for which this is equal see the same files. */
struct file_view {
	u64	mounts, dev, ino;
};

struct runtime {
	/* The caller sets these, and zeroes the rest. @ancestor is that of struct process. */
	u32			pid, ancestor;
	clockid_t		clock;
	/* When it was forked or exec'd, and when it exited, or 0; and its first sample's time. */
	u64			started, exited, sampled;

	/* The pid that it knows itself by, or 0 until that is known. */
	u32			own_pid;
	/* Its CLOCK_MONOTONIC is not ours. */
	bool			has_own_clock;
	/* Its files can change no more. */
	bool			has_ended;

	/* The rest is private. */
	u32			parent, uids[4];
	u64			start_ticks, stack;
	struct file_view	view;
	/* During a visit: /proc/PID and a root, or -1; and whether that is the runtime's root. */
	int			proc_fd, root_fd;
	bool			in_its_root;
};

/* What is known of one of its files. Start with all zeroes. */
struct runtime_file {
	u64	dev, ino;
	/* One more than the runtime's descriptor for it; or 0 to search, or -1 for none. */
	int	held;
};

/* Returns false if it is too late to read its files. Leave it whatever this returns. */
bool runtime__visit(struct runtime *runtime);
void runtime__leave(struct runtime *runtime);

/*
 * During a visit, opens the file at the absolute @path, or a deleted one that the runtime still
 * writes. Returns a descriptor; -ENOENT if there is none; -ESRCH if it is out of reach, as the
 * runtime has gone; or another negative errno if it is refused.
 */
int runtime__open(struct runtime *runtime, const char *path, struct runtime_file *file,
		  struct stat *st);

/* The latest time by the samples' clock for which a file's time stamp can stand. */
u64 runtime__time_of(const struct runtime *runtime, const struct timespec *stamp);

#endif /* __PERF_SNAPSHOT_JIT_RUNTIME_H */
