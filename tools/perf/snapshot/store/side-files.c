// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include "snapshot/store/side-files.h"

#define READ_SIZE (32UL * 1024)

/* A log of generated code has this bit in its number, and this prefix in its name. */
#define LOG_BIT		(1ULL << 63)
#define LOG_PREFIX	"jit."

static int folder_fd = -1;
static u64 last_number, used, nr_outside;

struct side_name {
	char	s[32];
};

static struct side_name name(u64 number)
{
	struct side_name name;

	snprintf(name.s, sizeof(name.s), "%s%" PRIu64, number & LOG_BIT ? LOG_PREFIX : "side.",
		 (u64)(number & ~LOG_BIT));
	return name;
}

static int folder(void)
{
	return __atomic_load_n(&folder_fd, __ATOMIC_RELAXED);
}

void side_files__use_folder(int dir_fd)
{
	__atomic_store_n(&folder_fd, dir_fd, __ATOMIC_RELAXED);
}

bool side_files__take_room(u64 size)
{
	u64 total = __atomic_add_fetch(&used, size, __ATOMIC_RELAXED);
	struct statvfs fs;

	/* A file system with no limit has no blocks. */
	if (!fstatvfs(folder(), &fs) &&
	    (!fs.f_blocks || (u64)fs.f_bavail * fs.f_frsize >= total + size))
		return true;
	side_files__give_room(size);
	return false;
}

void side_files__give_room(u64 size)
{
	__atomic_sub_fetch(&used, size, __ATOMIC_RELAXED);
}

int side_file__create(struct side_file *file, u64 size)
{
	if (side_files__take_room(size)) {
		file->number = __atomic_add_fetch(&last_number, 1, __ATOMIC_RELAXED);
		file->room = size;
		file->fd = openat(folder(), name(file->number).s,
				  O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
		if (file->fd >= 0)
			return 0;
		side_files__give_room(size);
	}
	return side_file__create_outside(file);
}

int side_file__create_outside(struct side_file *file)
{
	__atomic_add_fetch(&nr_outside, folder() >= 0, __ATOMIC_RELAXED);
	*file = (struct side_file){ .fd = memfd_create("snapshot", MFD_CLOEXEC) };
	return file->fd < 0 ? -errno : 0;
}

u64 side_files__nr_outside(void)
{
	return __atomic_load_n(&nr_outside, __ATOMIC_RELAXED);
}

bool side_file__resize(struct side_file *file, u64 size)
{
	if (!file->number)
		return true;
	if (size > file->room && !side_files__take_room(size - file->room))
		return false;
	side_files__give_room(file->room - min(size, file->room));
	file->room = size;
	return true;
}

void side_file__make_log(struct side_file *file, struct side_file *old)
{
	u64 number = old->number ?: file->number | LOG_BIT;

	if (!file->number || renameat(folder(), name(file->number).s, folder(), name(number).s))
		return;
	file->number = number;
	old->number = 0;
}

void side_file__close(struct side_file *file)
{
	if (file->fd < 0)
		return;
	if (file->number)
		unlinkat(folder(), name(file->number).s, 0);
	side_files__give_room(file->room);
	close(file->fd);
	file->fd = -1;
}

/* It skips the holes, which are most of a file of symbols. */
static struct checksum sum_of(int fd)
{
	off_t at = 0, data, size = lseek(fd, 0, SEEK_END);
	struct checksum sum = {};
	char buf[READ_SIZE];
	ssize_t got = 1;

	while (got > 0 && (data = lseek(fd, at, SEEK_DATA)) >= at) {
		checksum__add_zeroes(&sum, data - at);
		got = pread(fd, buf, sizeof(buf), data);
		checksum__add(&sum, buf, max_t(ssize_t, got, 0));
		at = data + got;
	}
	checksum__add_zeroes(&sum, size - at);
	return sum;
}

struct stored_side_file side_file__seal(const struct side_file *file)
{
	if (!file->number)
		return (struct stored_side_file){};
	return (struct stored_side_file){ file->number, sum_of(file->fd) };
}

int side_file__open(int dir_fd, u64 number)
{
	int fd = openat(dir_fd, name(number).s, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	struct stat st;

	if (fd < 0 || (!fstat(fd, &st) && S_ISREG(st.st_mode)))
		return fd;
	close(fd);
	return -1;
}

int side_file__open_sealed(int dir_fd, const struct stored_side_file *stored)
{
	int fd = side_file__open(dir_fd, stored->number);
	struct checksum sum;

	if (fd < 0)
		return -1;
	sum = sum_of(fd);
	if (checksum__equal(&sum, &stored->sum))
		return fd;
	close(fd);
	return -1;
}

void side_files__each_log(int dir_fd, void (*take)(void *ctx, int fd), void *ctx)
{
	struct dirent **all = NULL;
	int nr = scandirat(dir_fd, ".", &all, NULL, NULL);

	for (int i = 0; i < nr; i++) {
		if (strstarts(all[i]->d_name, LOG_PREFIX)) {
			u64 number = strtoull(all[i]->d_name + strlen(LOG_PREFIX), NULL, 10);
			int fd = side_file__open(dir_fd, number | LOG_BIT);

			take(ctx, fd);
			if (fd >= 0)
				close(fd);
		}
		free(all[i]);
	}
	free(all);
}
