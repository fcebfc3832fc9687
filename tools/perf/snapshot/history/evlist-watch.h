/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lets the event loop wait on every descriptor in an evlist's poll array, in place of
 * evlist__poll(). Main thread only.
 */
#ifndef __PERF_SNAPSHOT_HISTORY_EVLIST_WATCH_H
#define __PERF_SNAPSHOT_HISTORY_EVLIST_WATCH_H

#include "common/loop.h"

struct evlist;

struct evlist_watch {
	/* @index is in the poll array. An event that has @hung_up is not watched again. */
	void			(*ready)(struct evlist_watch *watch, int index, bool hung_up);
	struct loop		*loop;
	struct watched_fd	*fds;
	int			nr;
};

/* Set @watch->ready first. Returns 0 or a negative errno; call the exit either way. */
int evlist_watch__start(struct evlist_watch *watch, const struct evlist *evlist, struct loop *loop);
/*
 * Removes the descriptors from the loop. An event that was reopened after hotplug can no longer
 * be removed by its descriptor, so ready() may still be called for it.
 */
void evlist_watch__stop(struct evlist_watch *watch);
/* For the same reason, call it only after the loop's last wait. */
void evlist_watch__exit(struct evlist_watch *watch);

#endif /* __PERF_SNAPSHOT_HISTORY_EVLIST_WATCH_H */
