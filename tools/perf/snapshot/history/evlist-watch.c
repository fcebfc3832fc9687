// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include "common/compat.h"
#include "snapshot/history/evlist-watch.h"
#include "util/evlist.h"

struct watched_fd {
	struct watch		watch;
	struct evlist_watch	*owner;
	bool			is_event;
};

static void on_ready(struct watch *watch, u32 events)
{
	struct watched_fd *entry = container_of(watch, struct watched_fd, watch);
	bool hung_up = entry->is_event && events & (EPOLLHUP | EPOLLERR);

	if (hung_up)
		loop__remove(entry->owner->loop, watch);
	entry->owner->ready(entry->owner, (int)(entry - entry->owner->fds), hung_up);
}

int evlist_watch__start(struct evlist_watch *watch, const struct evlist *evlist, struct loop *loop)
{
	const struct fdarray *polled = &evlist__const_core(evlist)->pollfd;
	int err = 0;

	watch->loop = loop;
	watch->fds = calloc(polled->nr, sizeof(*watch->fds));
	if (!watch->fds)
		return -ENOMEM;
	for (int i = 0; i < polled->nr && !err; i++, watch->nr++) {
		watch->fds[i] = (struct watched_fd){
			{ polled->entries[i].fd, on_ready }, watch,
			!(polled->priv[i].flags & fdarray_flag__non_perf_event),
		};
		if (polled->entries[i].fd >= 0)
			err = loop__add(loop, &watch->fds[i].watch, EPOLLIN);
	}
	return err;
}

void evlist_watch__stop(struct evlist_watch *watch)
{
	while (watch->nr)
		loop__remove(watch->loop, &watch->fds[--watch->nr].watch);
}

void evlist_watch__exit(struct evlist_watch *watch)
{
	free(watch->fds);
}
