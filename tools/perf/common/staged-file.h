/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a file that appears whole or not at all, without filling the disk or the page cache. */
#ifndef __PERF_COMMON_STAGED_FILE_H
#define __PERF_COMMON_STAGED_FILE_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

/* A disk's reserve, which we leave free for others: this share, or this size if that is less. */
#define DISK_RESERVE_PERCENT	5
#define DISK_RESERVE_MAX	(1ULL << 30)
#define DISK_RESERVE_TEXT	"5% of a disk, or 1G if that is less"

/* A file of mode 0600 that gets its name only once it is whole and durable. */
struct staged_file {
	int	fd, dir_fd;
	/* A hidden name, if the file system lacks O_TMPFILE. */
	char	*temp_path;
	u64	size, flushed;
	/* Writes fail rather than take the disk's reserve. */
	bool	spares_reserve;
};

/* All return 0 or a negative errno. Close the file whatever they return. */
int staged_file__open(struct staged_file *file, const char *dir);
int staged_file__write(struct staged_file *file, const void *data, size_t size);
int staged_file__copy(struct staged_file *file, int from);
/* Leaves the holes of @from as holes. */
int staged_file__copy_sparse(struct staged_file *file, int from);
/* Fails with -ENOSPC unless @size more bytes would leave the disk its reserve. */
int staged_file__check_room(const struct staged_file *file, u64 size);
/* Fails with -EEXIST, and may be tried again, if @name is taken. */
int staged_file__commit(struct staged_file *file, const char *name);
/* Takes the place of any file that has @name, in one step. */
int staged_file__replace(struct staged_file *file, const char *name);
void staged_file__close(struct staged_file *file);

struct fd_path {
	char	s[32];
};

/* A path that opens what @fd has open. */
struct fd_path fd__path(int fd);
/* Copies to the same offset in @to. Returns 0 or a negative errno. */
int fd__copy_range(int from, int to, u64 offset, u64 size);

#endif /* __PERF_COMMON_STAGED_FILE_H */
