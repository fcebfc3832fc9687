// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include "common/log.h"
#include "common/text.h"
#include "daemon/folder.h"
#include "snapshot/ipc/exit.h"

/* How much of a log's end is read: more than perf record's usage text. */
#define TAIL_SIZE 32768

struct folder_path folder__path(const char *folder, const char *name)
{
	struct folder_path path;

	scnprintf(path.s, sizeof(path.s), "%s/%s", folder, name);
	return path;
}

int folder__make(const char *folder, bool is_shared)
{
	struct stat own, base;
	char parent[PATH_MAX];

	scnprintf(parent, sizeof(parent), "%.*s", (int)(strrchr(folder, '/') - folder + 1), folder);
	if (!mkdir(folder, 0755))
		return is_shared && chmod(folder, 0755) ? -errno : 0;
	if (errno != EEXIST || lstat(folder, &own) || stat(parent, &base))
		return -errno;
	/* Another user could have put the folder there, with links for us to write through. */
	if (own.st_uid && own.st_uid != geteuid() && (base.st_mode & 0022))
		return FOLDER_IS_FOREIGN;
	return 0;
}

int folder__new_log(const char *folder, mode_t mode)
{
	struct folder_path log = folder__path(folder, "output");
	struct stat st;
	int fd;

	/* A link, such as to /dev/null, is the user's choice. */
	if (!lstat(log.s, &st) && S_ISREG(st.st_mode) && st.st_size)
		rename(log.s, folder__path(folder, "output.old").s);
	fd = open(log.s, O_RDWR | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC | O_NOCTTY, mode);
	return fd < 0 ? -errno : fd;
}

/* These lines follow the one that says what is wrong with an event. */
static bool is_afterword(const char *line)
{
	return strstarts(line, "Run 'perf list'") || !strcmp(line, "Error:") ||
	       strstarts(line, "Failure to open any events");
}

struct last_message folder__last_message(const char *folder)
{
	int fd = open(folder__path(folder, "output").s, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	char tail[TAIL_SIZE] = "", *rest = tail, *line;
	off_t end = fd < 0 ? 0 : lseek(fd, 0, SEEK_END);
	struct last_message last = {};

	if (end > 0 && pread(fd, tail, sizeof(tail) - 1, max_t(off_t, 0, end - TAIL_SIZE + 1)) < 0)
		rest = NULL;
	if (fd >= 0)
		close(fd);

	/* The usage and the count of snapshots come after the cause of a failure. */
	while ((line = strsep(&rest, "\n"))) {
		const char *text = log__skip_time(strim(line));

		if (strstarts(text, LOG_PREFIX SNAPSHOT_TAKE_LINE) ||
		    strstarts(text, LOG_PREFIX SNAPSHOT_EXEC_LINE))
			continue;
		if (strstr(text, "Usage: perf"))
			break;
		if (strstarts(text, LOG_PREFIX "Took "))
			last.has_written = true;
		else if (*text && !is_afterword(text))
			strlcpy(last.text, text, sizeof(last.text));
	}
	text__tame(last.text);
	return last;
}

int folder__open_fifo(const char *folder, const char *name)
{
	int fd = open(folder__path(folder, name).s, O_RDWR | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

void folder__drain_fifo(int fd)
{
	char stale[PIPE_BUF];

	while (read(fd, stale, sizeof(stale)) == sizeof(stale))
		;
}

/* An old FIFO is kept, as a script may hold it open, but a command left in it is dropped. */
int folder__make_fifo(const char *folder, const char *name)
{
	struct folder_path path = folder__path(folder, name);
	struct stat st;
	int fd;

	if (!lstat(path.s, &st) && !S_ISFIFO(st.st_mode))
		unlink(path.s);
	if (mkfifo(path.s, 0600) && errno != EEXIST)
		return -errno;
	fd = folder__open_fifo(folder, name);
	if (fd < 0)
		return fd;
	folder__drain_fifo(fd);
	close(fd);
	return 0;
}

int folder__lock_holder(const char *folder)
{
	/* This finds only a write lock, which users who may only read the file cannot take. */
	struct flock lock = { .l_type = F_RDLCK };
	int fd = open(folder__path(folder, "lock").s,
		      O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
	int err = fd < 0 || fcntl(fd, F_GETLK, &lock) ? -errno : 0;

	if (fd >= 0)
		close(fd);
	return err ?: lock.l_type == F_UNLCK ? 0 : max(lock.l_pid, 0);
}

/* A new file, private until it is locked, so that no reader's lock can be in the way. */
int folder__lock(const char *folder)
{
	struct folder_path path = folder__path(folder, "lock");
	int fd;

	unlink(path.s);
	fd = open(path.s, O_WRONLY | O_CREAT | O_EXCL, 0600);
	return fd < 0 || lockf(fd, F_TLOCK, 0) || fchmod(fd, 0644) ? -errno : 0;
}
