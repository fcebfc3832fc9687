// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * Being measured must not make a program run out of descriptors. Yet a few hundred threads
 * need more than the usual soft limit, so theirs go above it, where the program's own never
 * are. During the move, the soft limit is raised to one below the hard one.
 *
 * There is no lock: on busy CPUs, each thread that queued for one would wait for all those
 * before it to be scheduled.
 */
#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>
#include "fd-limit.h"

/* Another thread may end its move, and lower the limit, in the middle of ours. */
#define MAX_TRIES 8

/* Returns the soft limit that the program has set, even while another thread has raised it. */
static rlim_t own_limit(const struct rlimit *limit)
{
	static unsigned long last_seen;

	if (limit->rlim_cur != limit->rlim_max - 1)
		__atomic_store_n(&last_seen, limit->rlim_cur, __ATOMIC_SEQ_CST);
	return __atomic_load_n(&last_seen, __ATOMIC_SEQ_CST) ?: limit->rlim_cur;
}

/* Undoes our raise, but keeps a limit that the program has set in the meantime. */
static void restore_limit(const struct rlimit *before, const struct rlimit *raised)
{
	struct rlimit found;

	if (!prlimit(0, RLIMIT_NOFILE, before, &found) && found.rlim_cur != raised->rlim_cur)
		setrlimit(RLIMIT_NOFILE, &found);
}

static int copy_above(int fd, rlim_t soft, rlim_t hard)
{
	const struct rlimit raised = { hard - 1, hard };
	struct rlimit before;
	int copy = -1;

	for (int i = 0; i < MAX_TRIES && copy < 0 && soft < raised.rlim_cur; i++) {
		if (prlimit(0, RLIMIT_NOFILE, &raised, &before))
			break;
		copy = fcntl(fd, F_DUPFD_CLOEXEC, (int)soft);
		if (before.rlim_cur != raised.rlim_cur)
			restore_limit(&before, &raised);
	}
	return copy;
}

int perfctl_move_fd_above_limit(int fd)
{
	struct rlimit limit;
	rlim_t soft;
	int copy;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return fd;
	soft = own_limit(&limit);
	if ((rlim_t)fd < soft / 4)
		return fd;
	copy = copy_above(fd, soft, limit.rlim_max);
	if (copy < 0 && (rlim_t)fd < soft / 4 * 3)
		return fd;
	close(fd);
	return copy < 0 ? -EMFILE : copy;
}
