// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <internal/lib.h>
#include "common/staged-file.h"

#define COPY_SIZE	(64UL * 1024)
#define FLUSH_SIZE	(4UL << 20)
#define RESERVE_INODES_MAX 10000
#define HIDDEN		".perf-snapshot-"

struct fd_path fd__path(int fd)
{
	struct fd_path path;

	snprintf(path.s, sizeof(path.s), "/proc/self/fd/%d", fd);
	return path;
}

int fd__copy_range(int from, int to, u64 offset, u64 size)
{
	char buf[COPY_SIZE];

	for (u64 end = offset + size; offset < end;) {
		size_t part = min_t(u64, end - offset, sizeof(buf));
		ssize_t done = pread(from, buf, part, (off_t)offset);

		if (done > 0)
			done = pwrite(to, buf, done, (off_t)offset);
		if (done <= 0)
			return done ? -errno : -ENODATA;
		offset += done;
	}
	return 0;
}

/* Removes the hidden files of killed recorders. A live one locks its file before it writes. */
static void remove_abandoned(const char *path)
{
	DIR *dir = opendir(path);
	const struct dirent *entry;
	struct stat st;

	if (!dir)
		return;
	while ((entry = readdir(dir))) {
		int fd;

		if (!strstarts(entry->d_name, HIDDEN))
			continue;
		fd = openat(dirfd(dir), entry->d_name,
			    O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
		if (fd < 0)
			continue;
		if (!fstat(fd, &st) && st.st_size && !flock(fd, LOCK_EX | LOCK_NB))
			unlinkat(dirfd(dir), entry->d_name, 0);
		close(fd);
	}
	closedir(dir);
}

static int open_hidden(struct staged_file *file, const char *dir)
{
	char *path;

	remove_abandoned(dir);
	if (asprintf(&path, "%s/" HIDDEN "XXXXXX", dir) < 0)
		return -ENOMEM;
	file->fd = mkostemp(path, O_CLOEXEC);
	if (file->fd < 0) {
		int err = -errno;

		free(path);
		return err;
	}
	flock(file->fd, LOCK_EX | LOCK_NB);
	file->temp_path = path;
	return 0;
}

int staged_file__open(struct staged_file *file, const char *dir)
{
	*file = (struct staged_file){ .fd = -1 };
	file->dir_fd = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (file->dir_fd < 0)
		return -errno;

	file->fd = openat(file->dir_fd, ".", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
	if (file->fd < 0)
		return errno == EOPNOTSUPP ? open_hidden(file, dir) : -errno;
	/* Whatever the umask. */
	return fchmod(file->fd, 0600) ? -errno : 0;
}

/*
 * Left to the kernel's flusher, the data would go out at normal I/O priority
 * and would push a small device's working set out of the page cache.
 */
static int flush(struct staged_file *file)
{
	if (fdatasync(file->fd))
		return -errno;
	posix_fadvise(file->fd, 0, 0, POSIX_FADV_DONTNEED);
	file->flushed = file->size;
	return 0;
}

static bool leaves_reserve(u64 left, u64 needed, u64 total, u64 enough)
{
	return !total || left >= needed + min_t(u64, (total / 100 * DISK_RESERVE_PERCENT), enough);
}

int staged_file__check_room(const struct staged_file *file, u64 size)
{
	struct statvfs fs;

	if (fstatvfs(file->fd, &fs))
		return 0;
	return leaves_reserve((u64)fs.f_bavail * fs.f_frsize, size, (u64)fs.f_blocks * fs.f_frsize,
			      DISK_RESERVE_MAX) &&
	       leaves_reserve(fs.f_favail, 0, fs.f_files, RESERVE_INODES_MAX) ? 0 : -ENOSPC;
}

int staged_file__write(struct staged_file *file, const void *data, size_t size)
{
	if (file->spares_reserve && staged_file__check_room(file, size))
		return -ENOSPC;
	if (writen(file->fd, data, size) < 0)
		return -errno;
	file->size += size;
	return file->size - file->flushed >= FLUSH_SIZE ? flush(file) : 0;
}

int staged_file__copy(struct staged_file *file, int from)
{
	char buf[COPY_SIZE];
	ssize_t size;
	int err = 0;

	while (!err && (size = pread(from, buf, sizeof(buf), (off_t)file->size)))
		err = size < 0 ? -errno : staged_file__write(file, buf, size);
	return err;
}

int staged_file__copy_sparse(struct staged_file *file, int from)
{
	off_t data, hole = 0, size = lseek(from, 0, SEEK_END);
	int err = size < 0 || ftruncate(file->fd, size) ? -errno : 0;

	while (!err && (data = lseek(from, hole, SEEK_DATA)) >= 0) {
		hole = lseek(from, data, SEEK_HOLE);
		err = hole < 0 ? -errno : fd__copy_range(from, file->fd, data, hole - data);
	}
	file->size = size;
	return err;
}

static int give_name(struct staged_file *file, const char *name)
{
	if (!file->temp_path)
		return linkat(AT_FDCWD, fd__path(file->fd).s, file->dir_fd, name,
			      AT_SYMLINK_FOLLOW);

	/* FAT has no hard links, and NFS has no RENAME_NOREPLACE, so try both. */
	if (!renameat2(AT_FDCWD, file->temp_path, file->dir_fd, name, RENAME_NOREPLACE))
		return 0;
	return errno == EEXIST ? -1 : linkat(AT_FDCWD, file->temp_path, file->dir_fd, name, 0);
}

int staged_file__commit(struct staged_file *file, const char *name)
{
	int err = flush(file);

	if (err)
		return err;
	if (give_name(file, name))
		return -errno;
	/* Both have changed: the file's link count, and the folder's entries. */
	if (fsync(file->fd) || (fsync(file->dir_fd) && errno != EINVAL)) {
		err = -errno;
		unlinkat(file->dir_fd, name, 0);
	}
	return err;
}

int staged_file__replace(struct staged_file *file, const char *name)
{
	char hidden[sizeof(HIDDEN) + 24];
	struct stat st;
	int err = staged_file__commit(file, name);

	if (err != -EEXIST)
		return err;
	/* Only a file that has a name can be renamed. The lock is for remove_abandoned(). */
	if (fstat(file->fd, &st))
		return -errno;
	flock(file->fd, LOCK_EX | LOCK_NB);
	snprintf(hidden, sizeof(hidden), HIDDEN "%llu", (unsigned long long)st.st_ino);
	err = staged_file__commit(file, hidden);
	if (!err && renameat(file->dir_fd, hidden, file->dir_fd, name)) {
		err = -errno;
		unlinkat(file->dir_fd, hidden, 0);
	}
	return err;
}

void staged_file__close(struct staged_file *file)
{
	if (file->temp_path)
		unlink(file->temp_path);
	free(file->temp_path);
	if (file->fd >= 0)
		close(file->fd);
	if (file->dir_fd >= 0)
		close(file->dir_fd);
}
