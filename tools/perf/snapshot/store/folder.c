// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/kernel.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include "snapshot/store/folder.h"
#include "snapshot/store/side-files.h"

#define UNPUBLISHED	"new"
#define ATTEMPTS	4

/* A write to a page that the file system has no room for would be a SIGBUS. */
static bool claim(struct crash_store *store, u64 offset, u64 size)
{
	struct store_folder *folder = container_of(store, struct store_folder, store);

	if (!side_files__take_room(size))
		return false;
	if (!posix_fallocate(folder->fd, (off_t)offset, (off_t)size))
		return true;
	side_files__give_room(size);
	return false;
}

static void release(struct crash_store *store, u64 offset, u64 size)
{
	fallocate(container_of(store, struct store_folder, store)->fd,
		  FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)offset, (off_t)size);
	side_files__give_room(size);
}

void store_folder__remove(int dir_fd, const char *path)
{
	DIR *dir = fdopendir(openat(dir_fd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
	const struct dirent *entry;

	/* First, so that no snapshot is left without its receipt. */
	unlinkat(dir_fd, STORE_FILE, 0);
	/* A worker may be making a last file. */
	for (int i = 0; dir && i < ATTEMPTS && rmdir(path) && errno == ENOTEMPTY; i++) {
		rewinddir(dir);
		while ((entry = readdir(dir)))
			unlinkat(dir_fd, entry->d_name, 0);
	}
	if (dir)
		closedir(dir);
}

/* Fails with -ENOENT if another perf took the new folder for debris before it was locked. */
static int make_folder(struct store_folder *folder, const char *place, const char *output)
{
	char path[PATH_MAX];

	if (snprintf(path, sizeof(path), "%s/" STORE_PREFIX "%d.XXXXXX", place,
		     getpid()) >= PATH_MAX)
		return -ENAMETOOLONG;
	if (!mkdtemp(path))
		return -errno;
	memcpy(folder->path, path, sizeof(path));
	folder->fd = -1;
	folder->dir_fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	/* The modes must hold whatever the umask. */
	if (folder->dir_fd < 0 || flock(folder->dir_fd, LOCK_EX) || fchmod(folder->dir_fd, 0700) ||
	    symlinkat(output, folder->dir_fd, STORE_OUTPUT))
		return -errno;
	folder->fd = openat(folder->dir_fd, UNPUBLISHED, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
			    0600);
	return folder->fd < 0 || fchmod(folder->fd, 0600) ? -errno : 0;
}

static int map_file(struct store_folder *folder, u64 cap)
{
	u64 size = crash_store__size(cap);
	void *mapping;

	if (size > SIZE_MAX / 2)
		return -ENOMEM;
	if (ftruncate(folder->fd, (off_t)size))
		return -errno;
	mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, folder->fd, 0);
	if (mapping == MAP_FAILED)
		return -errno;
	/* A huge page would take memory that the cap does not count. */
	madvise(mapping, size, MADV_NOHUGEPAGE);
	folder->size = size;
	folder->store = (struct crash_store){ .claim = claim, .release = release };
	side_files__use_folder(folder->dir_fd);
	return crash_store__init(&folder->store, mapping, cap);
}

static int give_up_on_error(struct store_folder *folder, int err)
{
	if (err) {
		store_folder__close(folder, false);
		store_folder__exit(folder);
	}
	return err;
}

int store_folder__create(struct store_folder *folder, const char *place, u64 cap,
			 const char *output)
{
	int err = -ENOENT;

	for (int i = 0; i < ATTEMPTS && err == -ENOENT; i++)
		err = give_up_on_error(folder, make_folder(folder, place, output));
	return give_up_on_error(folder, err ?: map_file(folder, cap));
}

int store_folder__publish(struct store_folder *folder)
{
	int err = folder->store.nr_misses ? -ENOSPC : 0;

	if (!err && renameat(folder->dir_fd, UNPUBLISHED, folder->dir_fd, STORE_FILE))
		err = -errno;
	return give_up_on_error(folder, err);
}

bool store_folder__is_gone(const struct store_folder *folder)
{
	struct stat st;

	return *folder->path && !fstat(folder->fd, &st) && !st.st_nlink;
}

void store_folder__close(struct store_folder *folder, bool keep)
{
	folder->store.is_open = false;
	side_files__use_folder(-1);
	if (*folder->path && !keep)
		store_folder__remove(folder->dir_fd, folder->path);
}

void store_folder__exit(struct store_folder *folder)
{
	if (!*folder->path)
		return;
	if (folder->size)
		munmap(folder->store.cells, folder->size);
	crash_store__exit(&folder->store);
	if (folder->fd >= 0)
		close(folder->fd);
	if (folder->dir_fd >= 0)
		close(folder->dir_fd);
	*folder = (struct store_folder){};
}
