// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include "snapshot/binaries/cache-refs.h"
#include "util/build-id.h"
#include "util/util.h"

/* The cache's folders are private, since their names tell which binaries have run. */
#define CACHE_MODE	0700
#define HOLDERS		"snapshots"
#define FOR_GOOD	"for-good"
/* perf record and perf buildid-cache leave this in each entry that they use. We do not. */
#define SDT_CACHE	"probes"

int binary_cache__make_dirs(const char *dir)
{
	char path[PATH_MAX];

	if (strlcpy(path, dir, sizeof(path)) >= sizeof(path))
		return -ENAMETOOLONG;
	return mkdir_p(path, CACHE_MODE) && errno != EEXIST ? -errno : 0;
}

static int open_cache(void)
{
	return open(buildid_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

/*
 * Without a lock, one recorder could remove an entry that another has just found. Close to
 * unlock.
 */
static int lock_cache(void)
{
	int fd = open_cache();

	if (fd >= 0)
		flock(fd, LOCK_EX);
	return fd;
}

/*
 * A pin is a lock on one byte of the cache's folder, at the inode number of a holder's file. So one
 * descriptor holds all the pins of a dump, and they end with it even if it is killed.
 */
static struct flock pin_of(const char *holder_path, short type)
{
	struct stat st = {};

	stat(holder_path, &st);
	return (struct flock){ .l_type = type, .l_start = st.st_ino & INT64_MAX, .l_len = 1 };
}

static void pin(struct cache_refs *refs, const char *holder_path)
{
	struct flock range = pin_of(holder_path, F_RDLCK);

	if (!refs->has_pins)
		refs->pins_fd = open_cache();
	refs->has_pins = refs->pins_fd >= 0;
	fcntl(refs->pins_fd, F_OFD_SETLK, &range);
}

static bool is_pinned(int cache_fd, const char *holder_path)
{
	struct flock range = pin_of(holder_path, F_WRLCK);

	return !fcntl(cache_fd, F_OFD_GETLK, &range) && range.l_type != F_UNLCK;
}

static int add(struct cache_refs *refs, const char *dir)
{
	char path[PATH_MAX + 64], real[PATH_MAX];
	bool rotates = *refs->holder;
	int fd;

	scnprintf(path, sizeof(path), "%s/" HOLDERS, dir);
	if (rotates && access(dir, F_OK) && mkdir_p(path, CACHE_MODE) && errno != EEXIST)
		return -errno;

	scnprintf(path, sizeof(path), "%s/" HOLDERS "/%s", dir, rotates ? refs->holder : FOR_GOOD);
	fd = open(path, O_RDONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0644);
	if (fd >= 0)
		close(fd);
	else if (errno != ENOENT)
		return -errno;

	/* An entry that has no holders is listed too: it stays, but its size counts. */
	if (!rotates)
		return 0;
	if (fd >= 0)
		pin(refs, path);
	return realpath(dir, real) ? strbuf_add(&refs->entries, real, strlen(real) + 1) : -errno;
}

int cache_refs__add(struct cache_refs *refs, const char *dir)
{
	int lock = lock_cache(), err = add(refs, dir);

	if (lock >= 0)
		close(lock);
	return err;
}

/* An entry lies under its binary's path, which may be a new one each time. */
static void remove_empty_parents(const char *dir)
{
	char path[PATH_MAX], top[PATH_MAX], *slash;

	strlcpy(path, dir, sizeof(path));
	if (!realpath(buildid_dir, top) || !strstarts(path, top))
		return;
	while ((slash = strrchr(path + strlen(top), '/')) && slash > path + strlen(top)) {
		*slash = '\0';
		if (rmdir(path))
			return;
	}
}

/* @path is the holder's file, and is overwritten. */
static void release(const char *dir, char *path, size_t size)
{
	if (unlink(path))
		return;
	*strrchr(path, '/') = '\0';
	if (rmdir(path))
		return;
	scnprintf(path, size, "%s/" SDT_CACHE, dir);
	if (!access(path, F_OK) || rm_rf(dir))
		return;

	remove_empty_parents(dir);
	/* The folder's name is the build id, if there is one. Its link now leads nowhere. */
	if (build_id_cache__linkname(strrchr(dir, '/') + 1, path, size) && access(path, F_OK))
		unlink(path);
}

bool cache_refs__release(const struct cache_refs *refs, const char *dir)
{
	char path[PATH_MAX + 64];
	int lock = lock_cache();
	bool is_free;

	scnprintf(path, sizeof(path), "%s/" HOLDERS "/%s", dir, refs->holder);
	is_free = !is_pinned(lock, path);
	if (is_free)
		release(dir, path, sizeof(path));
	if (lock >= 0)
		close(lock);
	return is_free;
}

void cache_refs__exit(struct cache_refs *refs)
{
	if (refs->has_pins)
		close(refs->pins_fd);
	strbuf_release(&refs->entries);
}
