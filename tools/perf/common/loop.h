/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_COMMON_LOOP_H
#define __PERF_COMMON_LOOP_H

#include <errno.h>
#include <linux/types.h>
#include <sys/epoll.h>

/* A descriptor that the recorder waits on. A callback may free its own watch, but no other. */
struct watch {
	int	fd;
	void	(*ready)(struct watch *watch, u32 events);
};

static inline int watch__control(int epoll_fd, int op, struct watch *watch, u32 events)
{
	struct epoll_event event = { .events = events, .data.ptr = watch };

	return epoll_ctl(epoll_fd, op, watch->fd, &event) ? -errno : 0;
}

static inline int watch__add(int epoll_fd, struct watch *watch)
{
	return watch__control(epoll_fd, EPOLL_CTL_ADD, watch, EPOLLIN);
}

static inline void watch__change(int epoll_fd, struct watch *watch, u32 events)
{
	watch__control(epoll_fd, EPOLL_CTL_MOD, watch, events);
}

static inline void watch__remove(int epoll_fd, struct watch *watch)
{
	watch__control(epoll_fd, EPOLL_CTL_DEL, watch, 0);
}

#endif /* __PERF_COMMON_LOOP_H */
