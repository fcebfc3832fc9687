/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Follows the paths of cgroups, for the main thread. An event or a pressure trigger belongs to the
 * cgroup that had the path when it was opened, and a service gets a new cgroup at each restart.
 */
#ifndef __PERF_SNAPSHOT_CGROUPS_H
#define __PERF_SNAPSHOT_CGROUPS_H

#include <sys/types.h>
#include "common/loop.h"

struct cgroup;
struct evlist;

struct followed_cgroup {
	/* The evlist's, or NULL. Its descriptor is of the latest cgroup that had the path. */
	struct cgroup	*cgroup;
	ino_t		inode;
	/* 0, or why the path cannot be opened. */
	int		err;
	/* inotify's watches of the folders above it, from the top. They may be remade too. */
	int		*watches;
	char		*path;
};

struct cgroup_watch {
	/* Called when some path may have changed. Set it before cgroup_watch__start(). */
	void			(*notify)(struct cgroup_watch *cgroups);
	struct watch		inotify;
	struct followed_cgroup	*all;
	int			nr;
	/* The length of the mount point, with which each path starts. */
	size_t			mount_len;
	/* A refresh sets it if inotify is used up, or a path could not be opened. */
	bool			needs_polling;
};

#define cgroup_watch__for_each(cgroups, pos) \
	for ((pos) = (cgroups)->all; (pos) < (cgroups)->all + (cgroups)->nr; (pos)++)

/* For the paths of -G, or else for one that need not exist. Both return 0 or a negative errno. */
int cgroup_watch__start(struct cgroup_watch *cgroups, struct evlist *evlist, struct loop *loop);
int cgroup_watch__start_path(struct cgroup_watch *cgroups, const char *mount, const char *name,
			     struct loop *loop);
void cgroup_watch__exit(struct cgroup_watch *cgroups);

/* True if the path has a new cgroup, to which the descriptor now refers. */
bool cgroup_watch__refresh(struct cgroup_watch *cgroups, struct followed_cgroup *followed);

#endif /* __PERF_SNAPSHOT_CGROUPS_H */
