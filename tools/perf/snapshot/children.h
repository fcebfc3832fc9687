/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs other programs beside the recorder, and passes on what they print and how they end.
 * Main thread only; nothing here blocks, even if a program is on a file system that hangs.
 *
 * A child leads a session of its own, so Ctrl-C does not reach it. It reads /dev/null, and
 * inherits no other descriptor, no blocked or ignored signal, and no raised priority. It gets
 * SIGTERM if the recorder dies.
 */
#ifndef __PERF_SNAPSHOT_CHILDREN_H
#define __PERF_SNAPSHOT_CHILDREN_H

#include <linux/list.h>
#include "common/clock.h"
#include "common/loop.h"

/* How long after SIGTERM a child gets SIGKILL, and how long after that it is given up. */
#define CHILD_KILL_DELAY	(500ULL * NSEC_PER_MSEC)
/* How long the children may go on after the recorder's last dump. */
#define CHILDREN_EXIT_GRACE	(5ULL * NSEC_PER_SEC)

struct child_end {
	/* As from wait(). */
	int	status;
	/* A negative errno if the program could not be run. @status is then that of exit(127). */
	int	err;
	/* Its time ran out, and its process group was killed. */
	bool	timed_out;
};

struct child_spec {
	/* Both end with NULL, and are copied. argv[0] is looked up in PATH. */
	const char *const	*argv;
	/* NAME=VALUE strings, which add to our environment or override it. May be NULL. */
	const char *const	*env;
	/* In nanoseconds; 0 is no limit. */
	u64			time_limit;

	void			*ctx;
	/*
	 * @fd is STDOUT_FILENO or STDERR_FILENO. @text has no newline, is not tamed, and may be
	 * changed. A line of more than PATH_MAX bytes comes in pieces.
	 */
	void			(*line)(void *ctx, int fd, char *text);
	/* The last call for this child. Both callbacks may start another. */
	void			(*ended)(void *ctx, const struct child_end *end);
};

struct children {
	struct loop		*loop;
	/* An eventfd that tells of a child's end. It stays open, since threads may outlive this. */
	struct watch		wake;
	struct list_head	all;
	/* Those whose ended() is still to come, and those too that SIGKILL has not yet ended. */
	unsigned int		nr_running, nr_unreaped;
	/* By CLOCK_MONOTONIC, when the time of every child runs out. It starts as NEVER. */
	u64			deadline;
};

/* These two return 0 or a negative errno. After a failed start, no callback comes. */
int children__init(struct children *children, struct loop *loop);
int children__start(struct children *children, const struct child_spec *spec);
/* Lets the time of the child with this @ctx run out. */
void children__stop(struct children *children, const void *ctx);
/* Gives the child with that @ctx the recorder's priority again, which may take root. */
void children__hurry(struct children *children, const void *ctx);
/* For each pass of the main loop: reaps the children that have ended, and kills overdue ones. */
void children__advance(struct children *children);

#endif /* __PERF_SNAPSHOT_CHILDREN_H */
