/* SPDX-License-Identifier: GPL-2.0 */
/* Lets events that are not in an evlist go on and off with those that are. Main thread only. */
#ifndef __PERF_COMMON_TOGGLE_WATCH_H
#define __PERF_COMMON_TOGGLE_WATCH_H

#include <linux/list.h>

struct evlist;

struct toggle_watch {
	struct list_head	node;
	/* NULL unless it is watching. */
	struct evlist		*evlist;
	void			(*toggled)(void *arg);
	void			*arg;
};

/* @toggled is called after any of the events is enabled or disabled; the newest watch first. */
void toggle_watch__start(struct toggle_watch *watch, struct evlist *evlist,
			 void (*toggled)(void *arg), void *arg);
/* A zeroed watch may be stopped too. */
void toggle_watch__stop(struct toggle_watch *watch);
/* For util/evlist.c. */
void evlist__notify_toggled(struct evlist *evlist);

#endif /* __PERF_COMMON_TOGGLE_WATCH_H */
