/* SPDX-License-Identifier: GPL-2.0 */
/* The files in the base and in a session's folder. Errors are negative errnos. */
#ifndef __PERF_DAEMON_FOLDER_H
#define __PERF_DAEMON_FOLDER_H

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

/* Takes the base and the name. */
#define SESSION_FOLDER	"%s/session-%s"

struct folder_path {
	char	s[PATH_MAX];
};

struct folder_path folder__path(const char *folder, const char *name);

#define FOLDER_IS_FOREIGN (-ENOTUNIQ)

/* Unless it is there. If @is_shared, others may look into it whatever the umask is. */
int folder__make(const char *folder, bool is_shared);
/* Returns a new 'output'. The one before becomes 'output.old'. */
int folder__new_log(const char *folder, mode_t mode);
/* What the log gives as the cause of a failure, or "". */
/* True if a queue has printed its count of snapshots, as it does once it has written them. */
bool folder__last_words(const char *folder, char *buf, size_t size);

/* Opens 'control' or 'ack' for both directions, so that no open waits for the other end. */
int folder__open_fifo(const char *folder, const char *name);
void folder__drain_fifo(int fd);
int folder__make_fifo(const char *folder, const char *name);

/*
 * A recorder has a POSIX lock on 'lock'. That outlasts the exec, is not handed to a
 * workload, ends with the process, and tells its pid. The first returns that, or 0.
 */
int folder__recorder(const char *folder);
int folder__claim(const char *folder);

#endif /* __PERF_DAEMON_FOLDER_H */
