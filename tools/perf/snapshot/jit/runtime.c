// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/kernel.h>
#include <linux/openat2.h>
#include <linux/string.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
#include "common/clock.h"
#include "common/staged-file.h"
#include "snapshot/binaries/binary.h"
#include "snapshot/binaries/locate.h"
#include "snapshot/jit/runtime.h"

#define FOLDER_FLAGS	(O_PATH | O_DIRECTORY | O_CLOEXEC)
#define HANDLE_FLAGS	(O_PATH | O_NOFOLLOW | O_CLOEXEC)
/* A runtime opens its files early, so they are among its first. */
#define MAX_DESCRIPTORS	1024

/* The fields of /proc/PID/stat that are used, by their numbers in proc(5). */
enum {
	STAT_PARENT = 4, STAT_THREADS = 20, STAT_START = 22, STAT_STACK = 28, STAT_MAX,
};

static void close_if_open(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

static int open_proc(u32 pid)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%u", pid);
	return open(path, FOLDER_FLAGS);
}

static bool read_stat(int proc_fd, u32 pid, u64 *fields)
{
	char text[1024], *at;
	ssize_t size;
	int fd;

	/* The process's own file would add up all its threads. */
	snprintf(text, sizeof(text), "task/%u/stat", pid);
	fd = openat(proc_fd, text, O_RDONLY | O_CLOEXEC);
	size = fd < 0 ? 0 : read(fd, text, sizeof(text) - 1);
	close_if_open(&fd);
	text[max_t(ssize_t, size, 0)] = '\0';

	at = strrchr(text, ')');
	if (!at || strlen(at) < strlen(") S "))
		return false;
	at += strlen(") S ");
	for (int i = STAT_PARENT; i < STAT_MAX; i++)
		fields[i] = strtoull(at, &at, 10);
	return true;
}

/* Reads the users into @runtime. Returns the pid that the process knows itself by, or 0. */
static u32 read_status(int proc_fd, struct runtime *runtime, bool *is_nested)
{
	int fd = openat(proc_fd, "status", O_RDONLY | O_CLOEXEC);
	FILE *status = fd < 0 ? NULL : fdopen(fd, "r");
	char *line = NULL, *at;
	size_t size = 0;
	u32 pid = 0;

	if (!status) {
		close_if_open(&fd);
		return 0;
	}
	while (getline(&line, &size, status) > 0) {
		at = strchr(line, '\t');
		if (at && (strstarts(line, "Tgid:") || strstarts(line, "NStgid:"))) {
			pid = strtoul(strrchr(line, '\t'), NULL, 10);
			*is_nested = strrchr(line, '\t') != at;
		}
		if (!at || !strstarts(line, "Uid:"))
			continue;
		for (size_t i = 0; i < ARRAY_SIZE(runtime->uids); i++)
			runtime->uids[i] = strtoul(at, &at, 10);
	}
	free(line);
	fclose(status);
	return pid;
}

static u64 inode_of(int dir_fd, const char *path)
{
	struct stat st;

	return fstatat(dir_fd, path, &st, 0) ? 0 : st.st_ino;
}

/* Returns the process's root, or -1. */
static int open_root(int proc_fd, struct file_view *view)
{
	int fd = openat(proc_fd, "root", FOLDER_FLAGS);
	struct stat st;

	if (fd >= 0 && !fstat(fd, &st))
		*view = (struct file_view){ inode_of(proc_fd, "ns/mnt"), st.st_dev, st.st_ino };
	else
		close_if_open(&fd);
	return fd;
}

/* The start of the process, by the samples' clock. It is early by up to a tick. */
static u64 start_time(const struct runtime *runtime, u64 ticks)
{
	u64 now = clock__ns(runtime->clock);
	u64 age = clock__ns(CLOCK_BOOTTIME) - ticks * (NSEC_PER_SEC / sysconf(_SC_CLK_TCK));

	return now - min(now, age);
}

static bool identify(struct runtime *runtime, const u64 *stat)
{
	u64 started = start_time(runtime, stat[STAT_START]);
	bool is_nested;

	/* The pid is another process's by now. */
	if (started > runtime->sampled)
		return false;
	runtime->started = max(runtime->started, started);
	runtime->start_ticks = stat[STAT_START];
	runtime->stack = stat[STAT_STACK];
	runtime->has_own_clock = inode_of(runtime->proc_fd, "ns/time") !=
				 inode_of(AT_FDCWD, "/proc/self/ns/time");
	runtime->own_pid = read_status(runtime->proc_fd, runtime, &is_nested);
	return runtime->own_pid;
}

/*
 * It has gone before the first visit. Outside a container, a file that has its pid and was
 * written in its lifetime is still its own. Its ancestor stands in for its user and its root.
 */
static bool identify_by_ancestor(struct runtime *runtime)
{
	int proc_fd = open_proc(runtime->ancestor ?: (u32)getpid());
	int root_fd = open_root(proc_fd, &runtime->view);
	bool is_nested = true;

	if (runtime->started && root_fd >= 0 && read_status(proc_fd, runtime, &is_nested) &&
	    !is_nested)
		runtime->own_pid = runtime->pid;
	close_if_open(&root_fd);
	close_if_open(&proc_fd);
	return runtime->own_pid;
}

/* Takes the root of a process that sees the same files, or else our own. */
static void borrow_root(struct runtime *runtime)
{
	const u32 others[] = { runtime->parent, runtime->ancestor, getpid() };

	for (size_t i = 0; i < ARRAY_SIZE(others) && !runtime->in_its_root; i++) {
		int proc_fd = open_proc(others[i]);
		struct file_view view;

		close_if_open(&runtime->root_fd);
		runtime->root_fd = open_root(proc_fd, &view);
		runtime->in_its_root = runtime->root_fd >= 0 &&
				       !memcmp(&view, &runtime->view, sizeof(view));
		close_if_open(&proc_fd);
	}
}

/* An exec moves the stack. A task that is exiting has none. */
static bool is_the_same(const struct runtime *runtime, const u64 *stat)
{
	return stat[STAT_START] == runtime->start_ticks &&
	       (!stat[STAT_STACK] || stat[STAT_STACK] == runtime->stack);
}

bool runtime__visit(struct runtime *runtime)
{
	u64 stat[STAT_MAX] = {};
	bool exists;

	runtime->proc_fd = open_proc(runtime->pid);
	runtime->root_fd = -1;
	exists = read_stat(runtime->proc_fd, runtime->pid, stat);
	if (exists && runtime->start_ticks && !is_the_same(runtime, stat)) {
		runtime->has_ended = true;
		return false;
	}
	if (exists) {
		runtime->parent = stat[STAT_PARENT];
		runtime->root_fd = open_root(runtime->proc_fd, &runtime->view);
	}
	runtime->in_its_root = runtime->root_fd >= 0;
	if (!runtime->own_pid &&
	    !(runtime->in_its_root ? identify(runtime, stat) : identify_by_ancestor(runtime))) {
		runtime->has_ended = !exists || runtime->in_its_root;
		return false;
	}
	if (!runtime->in_its_root) {
		/* Its first thread may have exited before the others. */
		runtime->has_ended = stat[STAT_THREADS] <= 1 && (!exists || runtime->exited);
		borrow_root(runtime);
	}
	return true;
}

void runtime__leave(struct runtime *runtime)
{
	close_if_open(&runtime->proc_fd);
	close_if_open(&runtime->root_fd);
}

/* For when openat2() is missing or forbidden. It follows no link at all. */
static int walk_down(int root_fd, const char *path)
{
	char copy[PATH_MAX], *rest = copy, *name;
	int fd = fcntl(root_fd, F_DUPFD_CLOEXEC, 0);

	strlcpy(copy, path, sizeof(copy));
	while (fd >= 0 && (name = strtok_r(rest, "/", &rest))) {
		int parent = fd;

		errno = EXDEV;
		fd = strcmp(name, "..") ? openat(parent, name, HANDLE_FLAGS) : -1;
		fd = fd < 0 ? -errno : fd;
		close(parent);
	}
	return fd;
}

/* These two return a descriptor with O_PATH, or a negative errno. */
static int find_in_root(int root_fd, const char *path)
{
	struct open_how how = {
		.flags = HANDLE_FLAGS, .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS,
	};
	int fd = (int)syscall(SYS_openat2, root_fd, path, &how, sizeof(how));

	if (fd >= 0)
		return fd;
	return errno == ENOENT ? -ENOENT : walk_down(root_fd, path);
}

static int find_descriptor(const struct runtime *runtime, int number, const char *path)
{
	char name[32], target[PATH_MAX] = "", *base;
	const char *wanted = strrchr(path, '/');
	int fd;

	snprintf(name, sizeof(name), "fd/%d", number);
	if (readlinkat(runtime->proc_fd, name, target, sizeof(target) - 1) < 0)
		return -ENOENT;
	base = strrchr(target, '/');
	if (!base || !strstarts(base, wanted))
		return -ENOENT;
	base += strlen(wanted);
	if (*base && strcmp(base, DELETED_SUFFIX) != 0)
		return -ENOENT;
	fd = openat(runtime->proc_fd, name, O_PATH | O_CLOEXEC);
	return fd < 0 ? -ENOENT : fd;
}

static int search_descriptors(const struct runtime *runtime, const char *path,
			      struct runtime_file *file)
{
	int dir_fd = openat(runtime->proc_fd, "fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *dir = dir_fd < 0 ? NULL : fdopendir(dir_fd);
	const struct dirent *entry;
	int fd = -ENOENT;

	for (int i = 0; dir && fd < 0 && i < MAX_DESCRIPTORS && (entry = readdir(dir)); i++) {
		file->held = (int)strtol(entry->d_name, NULL, 10) + 1;
		fd = find_descriptor(runtime, file->held - 1, path);
	}
	if (dir)
		closedir(dir);
	else
		close_if_open(&dir_fd);
	return fd;
}

/* A cleaner of /tmp may delete a file that its runtime goes on writing. */
static int find(struct runtime *runtime, const char *path, struct runtime_file *file)
{
	int fd = runtime->root_fd < 0 ? -ESRCH : find_in_root(runtime->root_fd, path);

	if (fd != -ENOENT && fd != -ENOTDIR) {
		file->held = 0;
		return fd;
	}
	if (file->held >= 0)
		fd = file->held ? find_descriptor(runtime, file->held - 1, path) :
				  search_descriptors(runtime, path, file);
	if (fd < 0)
		file->held = -1;
	return fd < 0 ? -ENOENT : fd;
}

/* A second name could be a user's link to a file of root's. */
static bool is_its_own(const struct runtime *runtime, const struct stat *st)
{
	bool is_owner = !st->st_uid;

	for (size_t i = 0; i < ARRAY_SIZE(runtime->uids); i++)
		is_owner |= st->st_uid == runtime->uids[i];
	return is_owner && S_ISREG(st->st_mode) && st->st_nlink <= 1;
}

u64 runtime__time_of(const struct runtime *runtime, const struct timespec *stamp)
{
	u64 wall = clock__ns(CLOCK_REALTIME), now = clock__ns(runtime->clock);
	u64 latest = timespec__ns(stamp) + time_stamp__margin(stamp);

	return latest >= wall ? now : now - min(now, wall - latest);
}

/* In another container, a later process may have the same pid, and the same folder. */
static bool is_a_successors(const struct runtime *runtime, const struct stat *st)
{
	u64 wall = clock__ns(CLOCK_REALTIME), now = clock__ns(runtime->clock);

	return runtime->has_ended && runtime->exited &&
	       timespec__ns(&st->st_mtim) > wall - (now - runtime->exited);
}

/* Returns 0 if the file may be opened. */
static int judge(const struct runtime *runtime, const struct runtime_file *file,
		 const struct stat *st)
{
	if (!runtime->in_its_root && (st->st_dev != file->dev || st->st_ino != file->ino))
		return -ESRCH;
	if (!is_its_own(runtime, st))
		return -EPERM;
	return is_a_successors(runtime, st) ? -ESRCH : 0;
}

int runtime__open(struct runtime *runtime, const char *path, struct runtime_file *file,
		  struct stat *st)
{
	int fd, handle = find(runtime, path, file);

	if (handle < 0)
		return runtime->in_its_root ? handle : -ESRCH;
	fd = fstat(handle, st) ? -EIO : judge(runtime, file, st);
	if (!fd) {
		/* Without O_NONBLOCK, its owner's lease would make this wait. */
		fd = open(fd__path(handle).s, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
		fd = fd < 0 ? -EACCES : fd;
	}
	close(handle);
	return fd;
}
