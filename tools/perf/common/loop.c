// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <linux/kernel.h>
#include <unistd.h>
#include "common/clock.h"
#include "common/loop.h"

int loop__init(struct loop *loop)
{
	loop->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	return loop->epoll_fd < 0 ? -errno : 0;
}

void loop__exit(struct loop *loop)
{
	if (loop->epoll_fd >= 0)
		close(loop->epoll_fd);
	loop->epoll_fd = -1;
}

static int control(struct loop *loop, int op, struct watch *watch, u32 events)
{
	struct epoll_event event = { .events = events, .data.ptr = watch };

	return epoll_ctl(loop->epoll_fd, op, watch->fd, &event) ? -errno : 0;
}

int loop__add(struct loop *loop, struct watch *watch, u32 events)
{
	return control(loop, EPOLL_CTL_ADD, watch, events);
}

void loop__change(struct loop *loop, struct watch *watch, u32 events)
{
	control(loop, EPOLL_CTL_MOD, watch, events);
}

void loop__remove(struct loop *loop, struct watch *watch)
{
	control(loop, EPOLL_CTL_DEL, watch, 0);
}

bool loop__wait(struct loop *loop, u64 ns)
{
	int ms = min_t(u64, ns / NSEC_PER_MSEC + !!(ns % NSEC_PER_MSEC), INT_MAX);
	struct epoll_event events[64];
	int nr = epoll_wait(loop->epoll_fd, events, ARRAY_SIZE(events), ms);

	if (loop->epoll_fd < 0)
		poll(NULL, 0, ms);
	for (int i = 0; i < nr; i++) {
		struct watch *watch = events[i].data.ptr;

		watch->ready(watch, events[i].events);
	}
	return nr > 0;
}

/* epoll_pwait2() would save the second call, but it needs Linux 5.11. */
bool loop__wait_exactly(struct loop *loop, u64 ns)
{
	struct pollfd any = { .fd = loop->epoll_fd, .events = POLLIN };
	struct timespec timeout = timespec__from_ns(ns);

	return ppoll(&any, 1, &timeout, NULL) > 0 && loop__wait(loop, 0);
}
