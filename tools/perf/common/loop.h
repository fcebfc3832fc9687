/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The event loop of the snapshot recorder, the daemon and perf stat: it waits for
 * descriptors and calls their handlers. Each user keeps its own deadlines, and calls
 * loop__wait() with the nearest. One thread owns a loop.
 */
#ifndef __PERF_COMMON_LOOP_H
#define __PERF_COMMON_LOOP_H

#include <errno.h>
#include <linux/types.h>
#include <poll.h>
#include <stdbool.h>
#include <sys/epoll.h>

/* A descriptor to wait for. A handler may free its own watch, but no other. */
struct watch {
	int	fd;
	/* @events is a mask of EPOLLIN and the like. */
	void	(*ready)(struct watch *watch, u32 events);
};

/* It uses epoll, since a recorder may have a descriptor for each thread on each CPU. */
struct loop {
	int	epoll_fd;
};

/* These two return 0 or a negative errno. A regular file cannot be added: that is -EPERM. */
int loop__init(struct loop *loop);
int loop__add(struct loop *loop, struct watch *watch, u32 events);

void loop__change(struct loop *loop, struct watch *watch, u32 events);
/* Closing the descriptor does the same, but only if no copy is open, as in a forked child. */
void loop__remove(struct loop *loop, struct watch *watch);
void loop__exit(struct loop *loop);

/*
 * Waits for up to @ns, rounded up to milliseconds, and calls the handlers of the watches that
 * are ready. Returns false if there were none: the time ran out, or a signal came.
 * A loop that failed to open only sleeps.
 */
bool loop__wait(struct loop *loop, u64 ns);
/* The same with no rounding. It costs one more system call when a watch is ready. */
bool loop__wait_exactly(struct loop *loop, u64 ns);

/* For a single descriptor, outside a loop. @events is POLLIN or POLLOUT. */
static inline bool fd__is_ready(int fd, short events, int timeout_ms)
{
	struct pollfd entry = { .fd = fd, .events = events };

	return poll(&entry, 1, timeout_ms) > 0;
}

#endif /* __PERF_COMMON_LOOP_H */
