/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_STAGED_H
#define __PERF_SNAPSHOT_STAGED_H

#include <linux/types.h>
#include <stddef.h>

/* A file of mode 0600 that gets its name only once it is whole and durable. */
struct staged_file {
	int	fd, dir_fd;
	/* A hidden name, where the file system has no nameless files. */
	char	*temp_path;
	u64	size, flushed;
};

/* All return 0 or a negative errno. Close the file whatever they return. */
int staged_file__open(struct staged_file *file, const char *dir);
int staged_file__write(struct staged_file *file, const void *data, size_t size);
int staged_file__copy(struct staged_file *file, int from);
/* Fails with -EEXIST, and may be tried again, if @name is taken. */
int staged_file__commit(struct staged_file *file, const char *name);
void staged_file__close(struct staged_file *file);

struct fd_path {
	char	s[32];
};

/* A path that opens what @fd has open. */
struct fd_path fd__path(int fd);

#endif /* __PERF_SNAPSHOT_STAGED_H */
