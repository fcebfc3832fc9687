// SPDX-License-Identifier: GPL-2.0
#include "common/toggle-watch.h"

static LIST_HEAD(watches);

void toggle_watch__start(struct toggle_watch *watch, struct evlist *evlist,
			 void (*toggled)(void *arg), void *arg)
{
	*watch = (struct toggle_watch){ .evlist = evlist, .toggled = toggled, .arg = arg };
	list_add(&watch->node, &watches);
}

void toggle_watch__stop(struct toggle_watch *watch)
{
	if (watch->evlist)
		list_del(&watch->node);
	watch->evlist = NULL;
}

void evlist__notify_toggled(struct evlist *evlist)
{
	struct toggle_watch *watch;

	list_for_each_entry(watch, &watches, node) {
		if (watch->evlist == evlist)
			watch->toggled(watch->arg);
	}
}
