// SPDX-License-Identifier: GPL-2.0
#include <api/fs/fs.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/kernel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>
#include "common/compat.h"
#include "snapshot/resume/cgroups.h"
#include "util/cgroup.h"
#include "util/evlist.h"
#include "util/evsel.h"

static bool is_followed(const struct cgroup_watch *cgroups, const struct cgroup *cgroup)
{
	const struct followed_cgroup *followed;

	cgroup_watch__for_each(cgroups, followed) {
		if (followed->cgroup == cgroup)
			return true;
	}
	return false;
}

static int follow_path(struct cgroup_watch *cgroups, const char *mount, const char *name)
{
	struct followed_cgroup *followed = &cgroups->all[cgroups->nr];

	if (asprintf(&followed->path, "%s/%s", mount, name) < 0)
		return -ENOMEM;
	cgroups->nr++;
	cgroups->mount_len = strlen(mount);
	/* One for each slash. */
	followed->watches = calloc(strlen(name) + 1, sizeof(*followed->watches));
	return followed->watches ? 0 : -ENOMEM;
}

static int follow(struct cgroup_watch *cgroups, struct cgroup *cgroup)
{
	char mount[PATH_MAX];
	struct stat st;

	if (cgroupfs_find_mountpoint(mount, sizeof(mount), "perf_event") || fstat(cgroup->fd, &st))
		return -ENOENT;
	cgroups->all[cgroups->nr] = (struct followed_cgroup){
		.cgroup = cgroup, .inode = st.st_ino,
	};
	return follow_path(cgroups, mount, cgroup->name);
}

static void on_inotify(struct watch *watch, u32 events __maybe_unused)
{
	struct cgroup_watch *cgroups = container_of(watch, struct cgroup_watch, inotify);
	char ignored[4096];

	if (read(watch->fd, ignored, sizeof(ignored)) > 0)
		cgroups->notify(cgroups);
}

static int start_inotify(struct cgroup_watch *cgroups, struct loop *loop)
{
	cgroups->inotify = (struct watch){ inotify_init1(IN_NONBLOCK | IN_CLOEXEC), on_inotify };
	return cgroups->inotify.fd < 0 ? 0 : loop__add(loop, &cgroups->inotify, EPOLLIN);
}

int cgroup_watch__start(struct cgroup_watch *cgroups, struct evlist *evlist, struct loop *loop)
{
	struct evsel *evsel;
	int err = 0;

	cgroups->all = calloc(evlist__nr_entries(evlist), sizeof(*cgroups->all));
	if (!cgroups->all)
		return -ENOMEM;
	evlist__for_each_entry(evlist, evsel) {
		if (!err && evsel->cgrp && !is_followed(cgroups, evsel->cgrp))
			err = follow(cgroups, evsel->cgrp);
	}
	return err || !cgroups->nr ? err : start_inotify(cgroups, loop);
}

int cgroup_watch__start_path(struct cgroup_watch *cgroups, const char *mount, const char *name,
			     struct loop *loop)
{
	cgroups->all = calloc(1, sizeof(*cgroups->all));
	return cgroups->all ? follow_path(cgroups, mount, name) ?: start_inotify(cgroups, loop) :
			      -ENOMEM;
}

void cgroup_watch__exit(struct cgroup_watch *cgroups)
{
	struct followed_cgroup *followed;

	cgroup_watch__for_each(cgroups, followed) {
		free(followed->watches);
		free(followed->path);
	}
	free(cgroups->all);
	if (cgroups->inotify.ready && cgroups->inotify.fd >= 0)
		close(cgroups->inotify.fd);
}

static void watch_folder(struct cgroup_watch *cgroups, const char *path, int *watch)
{
	int old = *watch;

	*watch = inotify_add_watch(cgroups->inotify.fd, path, IN_CREATE | IN_DELETE | IN_MOVE);
	if (*watch < 0 && errno != ENOENT)
		cgroups->needs_polling = true;
	/* The watch of a removed cgroup would keep its inode in memory. */
	if (old > 0 && old != *watch)
		inotify_rm_watch(cgroups->inotify.fd, old);
}

/* From the top, so that a folder that is made meanwhile is either found or announced. */
static void watch_ancestors(struct cgroup_watch *cgroups, struct followed_cgroup *followed)
{
	int *watch = followed->watches;

	for (char *slash = followed->path + cgroups->mount_len; slash;
	     slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		watch_folder(cgroups, followed->path, watch++);
		*slash = '/';
	}
}

bool cgroup_watch__refresh(struct cgroup_watch *cgroups, struct followed_cgroup *followed)
{
	struct stat st = {};
	bool is_new;
	int fd;

	watch_ancestors(cgroups, followed);
	fd = open(followed->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	followed->err = fd < 0 || fstat(fd, &st) ? -errno : 0;
	if (followed->err && followed->err != -ENOENT)
		cgroups->needs_polling = true;

	/* The old cgroup is still open, so its inode number is not in use again. */
	is_new = !followed->err && st.st_ino != followed->inode;
	if (is_new)
		followed->inode = st.st_ino;
	if (is_new && followed->cgroup)
		dup3(fd, followed->cgroup->fd, O_CLOEXEC);
	if (fd >= 0)
		close(fd);
	return is_new;
}
