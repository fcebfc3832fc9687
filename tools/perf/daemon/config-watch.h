/* SPDX-License-Identifier: GPL-2.0 */
/* Notices when the config is saved: in place, by a rename, or by a change to a link to it. */
#ifndef __PERF_DAEMON_CONFIG_WATCH_H
#define __PERF_DAEMON_CONFIG_WATCH_H

#include <limits.h>
#include <stdbool.h>

struct config_watch {
	/* Of inotify. */
	int		fd;
	/* Absolute. */
	const char	*path;
	/* Where its links lead. */
	char		target[PATH_MAX];
	/* The watches on the folders of those two. */
	int		path_wd, target_wd;
	/* The config's folder is gone. No event tells when it is back, so the caller polls. */
	bool		has_no_folder;
};

/* Returns 0 or a negative errno. */
int config_watch__init(struct config_watch *watch, const char *path);
/* Reads the events, if any. Returns whether the config is to be read again. */
bool config_watch__read(struct config_watch *watch);

#endif /* __PERF_DAEMON_CONFIG_WATCH_H */
