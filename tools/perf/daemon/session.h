/* SPDX-License-Identifier: GPL-2.0 */
/* One recorder's life: its start, its end, and its restarts. No call here waits. */
#ifndef __PERF_DAEMON_SESSION_H
#define __PERF_DAEMON_SESSION_H

#include <linux/list.h>
#include <stdio.h>
#include "common/clock.h"
#include "daemon/activity.h"

enum session_state {
	/* Is to be started at @due: at once, or after a failure. */
	SESSION__NEW,
	SESSION__FAILED,
	SESSION__RUNNING,
	SESSION__STOPPING,
	/* Ended well. It stays so until the next reload. */
	SESSION__FINISHED,
};

struct session {
	struct list_head	node;
	char			*name, *folder;
	/* The run line. NULL once the config no longer has the session. */
	char			**words;
	enum session_state	state;
	int			pid;
	/* The recorder is that of a daemon that was killed, and no child of ours. */
	bool			is_orphan;
	bool			has_queue;
	/* It has finished because the tasks that it was to watch have exited. */
	bool			lost_target;
	/* Times are CLOCK_MONOTONIC. */
	u64			started, due, backoff;
	unsigned int		nr_failures;
	char			failure[320];

	struct {
		u64		asked, killed;
		int		control_fd;
		struct activity	activity;
		/* It ended without having written all. @failure says why. */
		bool		failed;
	} stop;
};

struct session *session__new(const char *base, const char *name);
void session__delete(struct session *session);
/* Takes @words over. If they differ, the recorder is stopped and then started anew. */
void session__configure(struct session *session, char **words, u64 now);
void session__stop(struct session *session, u64 now);
void session__ended(struct session *session, int status, u64 now);
/* Does what is due, starting no recorder if @perf is NULL. Returns when to call again. */
u64 session__advance(struct session *session, const char *perf, u64 now);
void session__print_run(const struct session *session, FILE *out);

#endif /* __PERF_DAEMON_SESSION_H */
