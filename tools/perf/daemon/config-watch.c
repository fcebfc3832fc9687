// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <unistd.h>
#include "daemon/config-watch.h"

/* Not IN_CREATE, as a new file is still empty. That event is watched to notice new links. */
#define SAVED (IN_CLOSE_WRITE | IN_MOVED_TO)

static const char *last_part(const char *path)
{
	return strrchr(path, '/') + 1;
}

static int watch_folder(const struct config_watch *watch, const char *path)
{
	char folder[PATH_MAX];

	scnprintf(folder, sizeof(folder), "%.*s", (int)(last_part(path) - path), path);
	return inotify_add_watch(watch->fd, folder, SAVED | IN_CREATE | IN_MOVE_SELF);
}

/* True if the path now leads to another file. */
static bool follow_links(struct config_watch *watch)
{
	char target[PATH_MAX];
	int wd;

	if (!realpath(watch->path, target) || !strcmp(target, watch->target))
		return false;
	strlcpy(watch->target, target, sizeof(watch->target));
	wd = watch_folder(watch, target);
	if (watch->target_wd != wd && watch->target_wd != watch->path_wd)
		inotify_rm_watch(watch->fd, watch->target_wd);
	watch->target_wd = wd;
	return true;
}

int config_watch__init(struct config_watch *watch, const char *path)
{
	*watch = (struct config_watch){ .path = path, .target_wd = -1 };
	watch->fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	watch->path_wd = watch->fd < 0 ? -1 : watch_folder(watch, path);
	if (watch->path_wd < 0)
		return -errno;
	follow_links(watch);
	return 0;
}

/* True if another folder has taken the place of the config's. */
static bool follow_folder(struct config_watch *watch)
{
	int wd = watch_folder(watch, watch->path);

	watch->has_no_folder = wd < 0;
	if (wd < 0 || wd == watch->path_wd)
		return false;
	if (watch->path_wd != watch->target_wd)
		inotify_rm_watch(watch->fd, watch->path_wd);
	watch->path_wd = wd;
	*watch->target = '\0';
	return true;
}

static bool is_saving(const struct inotify_event *event, int wd, const char *path)
{
	return event->wd == wd && (event->mask & SAVED) && !strcmp(event->name, last_part(path));
}

bool config_watch__read(struct config_watch *watch)
{
	char buf[4096] __aligned(8);
	ssize_t size = read(watch->fd, buf, sizeof(buf));
	bool saved = false;

	for (ssize_t at = 0; at < size;) {
		const struct inotify_event *event = (void *)(buf + at);

		saved |= (event->mask & IN_Q_OVERFLOW) ||
			 is_saving(event, watch->path_wd, watch->path) ||
			 is_saving(event, watch->target_wd, watch->target);
		at += (ssize_t)(sizeof(*event) + event->len);
	}
	saved |= follow_folder(watch);
	return follow_links(watch) || saved;
}
