// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <sys/stat.h>
#include <unistd.h>
#include "snapshot/dump/disk-use.h"
#include "util/build-id.h"

/* The unit of st_blocks. */
#define STAT_BLOCK_SIZE	512
/* An entry has folders in it, and they have none. */
#define ENTRY_DEPTH	2

void disk_use__init(struct disk_use *use)
{
	use->bytes = 0;
	idmap__init(&use->inodes);
	if (!realpath(buildid_dir, use->cache))
		*use->cache = '\0';
}

void disk_use__exit(struct disk_use *use)
{
	hashmap__clear(&use->inodes);
}

bool disk_use__add_file(struct disk_use *use, int dir_fd, const char *name)
{
	struct stat st;

	if (fstatat(dir_fd, name, &st, AT_SYMLINK_NOFOLLOW))
		return false;
	/* The files and the cache may be on two file systems, whose inode numbers overlap. */
	if (hashmap__add(&use->inodes, (long)(st.st_ino + st.st_dev * 0x9e3779b97f4a7c15ULL), 0L) !=
	    -EEXIST)
		use->bytes += (u64)st.st_blocks * STAT_BLOCK_SIZE;
	return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): @depth bounds it. */
static void add_contents(struct disk_use *use, int dir_fd, const char *name, int depth)
{
	int fd = openat(dir_fd, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	DIR *dir = fd < 0 ? NULL : fdopendir(fd);
	const struct dirent *item;

	while (dir && (item = readdir(dir))) {
		if (!strcmp(item->d_name, ".") || !strcmp(item->d_name, ".."))
			continue;
		if (disk_use__add_file(use, fd, item->d_name) && depth > 1)
			add_contents(use, fd, item->d_name, depth - 1);
	}
	if (dir)
		closedir(dir);
	else if (fd >= 0)
		close(fd);
}

/* Cuts @path short on the way. */
static void add_with_parents(struct disk_use *use, char *path)
{
	while (disk_use__add_file(use, AT_FDCWD, path) && *use->cache &&
	       strstarts(path, use->cache) && strchr(path + strlen(use->cache), '/'))
		*strrchr(path, '/') = '\0';
}

void disk_use__add_entry(struct disk_use *use, const char *dir)
{
	const char *id = strrchr(dir, '/') + 1;
	char path[PATH_MAX];

	add_contents(use, AT_FDCWD, dir, ENTRY_DEPTH);
	strlcpy(path, dir, sizeof(path));
	add_with_parents(use, path);
	if (strlen(id) <= 2)
		return;
	scnprintf(path, sizeof(path), "%s/.build-id/%.2s/%s", use->cache, id, id + 2);
	add_with_parents(use, path);
}
