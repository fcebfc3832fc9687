/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The states of one session: when its recorder is started, stopped, killed and started
 * again. The caller gives the time, in CLOCK_MONOTONIC. The system is reached through
 * process.h and folder.h, and no call waits.
 */
#ifndef __PERF_DAEMON_SESSION_H
#define __PERF_DAEMON_SESSION_H

#include <linux/list.h>
#include "daemon/process.h"

enum session_state {
	/* In these two the recorder is started at @due: at once, or after a failure. */
	SESSION__NEW,
	SESSION__FAILED,
	SESSION__RUNNING,
	SESSION__STOPPING,
	/* The recorder ended well. The session stays so until the next reload. */
	SESSION__FINISHED,
};

struct session {
	struct list_head	node;
	/* The end of @folder. */
	const char		*name;
	/* The run line. NULL once the config no longer has the session. */
	char			**words;
	enum session_state	state;
	/* 0 while there is no recorder. */
	int			pid;
	/* The recorder is that of a daemon that was killed, and no child of ours. */
	bool			is_orphan;
	/* The recorder was started with --snapshot-queue. */
	bool			has_queue;
	/* It has finished because the tasks that it was to watch have exited. */
	bool			lost_target;
	u64			started, due, backoff;
	unsigned int		nr_failures;
	/* The cause of the last failure. */
	char			failure[320];

	struct {
		u64			asked_at, killed_at;
		/* While stopping: the FIFO with the command "stop" in it, or -1. */
		int			control_fd;
		/* When the recorder last made progress, and its work up to then. */
		u64			progress_at;
		struct process_work	work;
		/* It ended without having written all. @failure says why. */
		bool			failed;
	} stop;
	char			folder[];
};

struct session *session__new(const char *base, const char *name);
void session__delete(struct session *session);
/* Takes @words over. If they differ, the recorder is stopped and then started anew. */
void session__configure(struct session *session, char **words, u64 now);
void session__stop(struct session *session, u64 now);
/* The recorder has been reaped, with this wait @status. */
void session__ended(struct session *session, int status, u64 now);
/* Does what is due, starting no recorder if @perf is NULL. Returns when to call again, or NEVER. */
u64 session__advance(struct session *session, const char *perf, u64 now);

#endif /* __PERF_DAEMON_SESSION_H */
