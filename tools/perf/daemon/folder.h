/* SPDX-License-Identifier: GPL-2.0 */
/* The files in the base and in a session's folder. Errors are negative errnos. */
#ifndef __PERF_DAEMON_FOLDER_H
#define __PERF_DAEMON_FOLDER_H

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

/* A format that takes the base and the session's name. */
#define SESSION_FOLDER	"%s/session-%s"

/* Returned by value, so that it can be used within a call. */
struct folder_path {
	char	s[PATH_MAX];
};

struct folder_path folder__path(const char *folder, const char *name);

/* The folder is another user's, in a base that others may write to. */
#define FOLDER_IS_FOREIGN (-ENOTUNIQ)

/* Makes it unless it is there. If @is_shared, others may look into it whatever the umask is. */
int folder__make(const char *folder, bool is_shared);
/* Returns the descriptor of a new 'output'. The one before becomes 'output.old'. */
int folder__new_log(const char *folder, mode_t mode);

struct last_message {
	/* The line of 'output' that would give the cause of a failure, or "". */
	char	text[256];
	/* A queue has printed its count of snapshots, as it does once it has written them. */
	bool	has_written;
};

struct last_message folder__last_message(const char *folder);

/* Opens 'control' or 'ack' for both directions, so that no open waits for the other end. */
int folder__open_fifo(const char *folder, const char *name);
void folder__drain_fifo(int fd);
int folder__make_fifo(const char *folder, const char *name);

/*
 * A recorder holds a POSIX lock on the file 'lock'. Such a lock outlasts the exec, is not
 * handed to a workload, ends with the process, and tells its pid.
 */
int folder__lock(const char *folder);
/* Returns that pid, or 0 if nobody holds the lock. */
int folder__lock_holder(const char *folder);

#endif /* __PERF_DAEMON_FOLDER_H */
