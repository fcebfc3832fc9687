// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/kernel.h>
#include <linux/magic.h>
#include <linux/string.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include "common/array.h"
#include "common/clock.h"
#include "common/text.h"
#include "snapshot/store/folder.h"
#include "snapshot/store/place.h"

/* How long to wait for a recorder that has been killed to let go of its store. */
#define DYING_TIMEOUT_MS	10000
#define DYING_POLL_MS		2

static const char *const default_places[] = { "/dev/shm", "/run" };

static const char *named_place(const char *option)
{
	const char *place = option ?: getenv(STORE_ENV_PLACE);

	return place && *place ? place : NULL;
}

bool store_place__is_off(const char *option)
{
	static const char *const off[] = { "none" };

	return named_place(option) && !text__choice(named_place(option), off, 1);
}

/* The free bytes of a place that is in memory, or a negative errno. */
static s64 room_in(const char *place)
{
	struct statfs fs;

	if (statfs(place, &fs) || faccessat(AT_FDCWD, place, W_OK, AT_EACCESS))
		return -errno;
	if (fs.f_type != TMPFS_MAGIC)
		return -EMEDIUMTYPE;
	return fs.f_blocks ? (s64)fs.f_bavail * fs.f_bsize : INT64_MAX;
}

int store_place__choose(const char *option, u64 cap, char *place)
{
	const char *best = named_place(option);
	s64 most = 0;

	if (!best) {
		best = default_places[0];
		most = room_in(best);
		/* A store may take half of the room. */
		for (size_t i = 1; i < ARRAY_SIZE(default_places) && most / 2 < (s64)cap; i++) {
			s64 room = room_in(default_places[i]);

			if (room > max_t(s64, most, 0)) {
				best = default_places[i];
				most = room;
			}
		}
	}
	if (most >= 0 && realpath(best, place)) {
		/* A store's path is shown in JSON and on terminals. */
		for (size_t len = 1; *place && len; place += len)
			len = text__printable_length(place);
		return *place ? -EILSEQ : 0;
	}
	most = most < 0 ? most : -errno;
	strlcpy(place, best, PATH_MAX);
	return (int)most;
}

/* A recorder keeps its lock for a moment after 'kill -9' has returned. */
static bool is_dying(int pid)
{
	char path[32], *status, *pending;
	bool dying;
	size_t size;

	snprintf(path, sizeof(path), "/proc/%d/status", pid);
	if (filename__read_str(path, &status, &size))
		return false;
	pending = strstr(status, "\nShdPnd:");
	dying = strstr(status, "\nState:\tZ") ||
		(pending && strtoull(pending + strlen("\nShdPnd:"), NULL, 16) >> (SIGKILL - 1) & 1);
	free(status);
	return dying;
}

static bool is_unlocked(int dir_fd)
{
	return !flock(dir_fd, LOCK_SH | LOCK_NB);
}

/* Anybody may make a folder of such a name in /dev/shm. */
static int open_own_folder(const char *path)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	struct stat st;

	if (fd < 0)
		return -errno;
	if (!fstat(fd, &st) && st.st_uid == geteuid() && !(st.st_mode & 0022))
		return fd;
	close(fd);
	return -EPERM;
}

static void measure(struct leftover *leftover, int dir_fd)
{
	DIR *dir = opendir(leftover->path);
	const struct dirent *entry;
	struct stat st;

	while (dir && (entry = readdir(dir))) {
		if (entry->d_name[0] == '.' ||
		    fstatat(dir_fd, entry->d_name, &st, AT_SYMLINK_NOFOLLOW))
			continue;
		leftover->size += (u64)st.st_blocks * 512;
		if (!strcmp(entry->d_name, STORE_OUTPUT))
			leftover->started = timespec__ns(&st.st_mtim);
	}
	if (dir)
		closedir(dir);
}

static int add_leftover(struct leftovers *found, const char *path, int dir_fd, int pid)
{
	char output[PATH_MAX] = "";
	struct leftover *leftover;

	if (!array__make_room(&found->all, &found->capacity, found->nr))
		return -ENOMEM;
	if (readlinkat(dir_fd, STORE_OUTPUT, output, sizeof(output) - 1) > 0)
		text__tame(output);
	leftover = &found->all[found->nr++];
	*leftover = (struct leftover){ .path = strdup(path), .output = strdup(output), .pid = pid };
	if (!leftover->path || !leftover->output)
		return -ENOMEM;
	measure(leftover, dir_fd);
	return 0;
}

static int look_at(struct leftovers *found, const char *place, const char *name)
{
	int pid = (int)strtol(name + strlen(STORE_PREFIX), NULL, 10), err = 0, dir_fd;
	char path[PATH_MAX + NAME_MAX + 2];
	bool dying, dead;

	snprintf(path, sizeof(path), "%s/%s", place, name);
	dir_fd = open_own_folder(path);
	if (dir_fd < 0)
		return 0;
	/* In this order, or it could go from one state to the other unseen. */
	dying = is_dying(pid);
	dead = is_unlocked(dir_fd);
	if (!faccessat(dir_fd, STORE_FILE, F_OK, AT_EACCESS))
		err = dead || dying ? add_leftover(found, path, dir_fd, pid) : 0;
	else if (dead)
		store_folder__remove(dir_fd, path);
	close(dir_fd);
	return err;
}

/* Only a name that a recorder could have made, since what is in the folder may be removed. */
static bool is_store_name(const char *name)
{
	int end = 0;

	return sscanf(name, STORE_PREFIX "%*[0-9].%*6[0-9A-Za-z]%n", &end) >= 0 && end &&
	       !name[end] && name[end - strlen(".XXXXXX")] == '.';
}

static int search(struct leftovers *found, const char *place)
{
	DIR *dir = opendir(place);
	const struct dirent *entry;
	int err = 0;

	if (!dir)
		return -errno;
	while (!err && (entry = readdir(dir)))
		err = is_store_name(entry->d_name) ? look_at(found, place, entry->d_name) : 0;
	closedir(dir);
	return err;
}

static int by_start(const void *left, const void *right)
{
	const struct leftover *a = left, *b = right;

	return (a->started > b->started) - (a->started < b->started) ?: a->pid - b->pid;
}

int leftovers__find(struct leftovers *found, const char *option)
{
	const char *place = store_place__is_off(option) ? NULL : named_place(option);
	int err = 0;

	*found = (struct leftovers){};
	if (place)
		err = search(found, place);
	for (size_t i = 0; !place && !err && i < ARRAY_SIZE(default_places); i++)
		err = search(found, default_places[i]) == -ENOMEM ? -ENOMEM : 0;
	if (found->nr)
		qsort(found->all, found->nr, sizeof(*found->all), by_start);
	return err;
}

void leftovers__exit(struct leftovers *found)
{
	for (size_t i = 0; i < found->nr; i++) {
		free(found->all[i].path);
		free(found->all[i].output);
	}
	free(found->all);
}

int leftover__open(const struct leftover *leftover, struct open_leftover *opened, bool wait)
{
	struct stat st;
	void *file;

	*opened = (struct open_leftover){ .dir_fd = open_own_folder(leftover->path), .fd = -1 };
	if (opened->dir_fd < 0)
		return opened->dir_fd;
	for (int ms = 0; !is_unlocked(opened->dir_fd); ms += DYING_POLL_MS) {
		if (!wait || ms >= DYING_TIMEOUT_MS)
			return -EAGAIN;
		usleep(DYING_POLL_MS * USEC_PER_MSEC);
	}
	opened->fd = openat(opened->dir_fd, STORE_FILE,
			    O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (opened->fd < 0 || flock(opened->fd, LOCK_EX | (wait ? 0 : LOCK_NB)) ||
	    fstat(opened->fd, &st))
		return -errno;
	if (!st.st_nlink)
		return -ENOENT;
	if (!S_ISREG(st.st_mode) || !st.st_size)
		return 0;
	if ((u64)st.st_size > SIZE_MAX / 2)
		return -EFBIG;
	file = mmap(NULL, st.st_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE,
		    opened->fd, 0);
	if (file == MAP_FAILED)
		return -errno;
	opened->file = file;
	opened->size = st.st_size;
	return 0;
}

void leftover__close(struct open_leftover *opened)
{
	if (opened->file)
		munmap(opened->file, opened->size);
	if (opened->fd >= 0)
		close(opened->fd);
	if (opened->dir_fd >= 0)
		close(opened->dir_fd);
}
