/* SPDX-License-Identifier: GPL-2.0 */
/* Sees the config saved: in place, by a rename, or by a change to a link on its path. */
#ifndef __PERF_DAEMON_CONFIG_WATCH_H
#define __PERF_DAEMON_CONFIG_WATCH_H

#include <limits.h>
#include <stdbool.h>

struct config_watch {
	int		fd;
	/* Absolute. */
	const char	*path;
	/* Where its links lead. */
	char		target[PATH_MAX];
	int		path_wd, target_wd;
	/* No event will tell when it is back. */
	bool		has_no_folder;
};

/* Returns 0 or a negative errno. */
int config_watch__init(struct config_watch *watch, const char *path);
bool config_watch__read(struct config_watch *watch);

#endif /* __PERF_DAEMON_CONFIG_WATCH_H */
