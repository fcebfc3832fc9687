// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <internal/lib.h>
#include <limits.h>
#include <linux/kernel.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>
#include "common/log.h"
#include "common/loop.h"
#include "common/spawn.h"

#define MAX_LOG_SIZE	(1 << 20)
/* A short wait for the thread, so that a client that has its answer finds the message logged. */
#define WRITE_WAIT_MS	20

static struct {
	bool		running;
	pthread_t	id;
	int		pipe[2];
	/* An eventfd that counts the bytes that the thread has written. */
	int		done_fd;
	/* The bytes that it has yet to write. */
	size_t		backlog;
} thread;

static bool progress_shown, limited, limit_shown;
static u64 nr_lost, bytes_logged;

static void *copy_to_stderr(void *arg)
{
	char buf[PIPE_BUF];
	ssize_t size;

	prctl(PR_SET_NAME, "perf-logger");
	while ((size = read(thread.pipe[0], buf, sizeof(buf))) > 0) {
		writen(STDERR_FILENO, buf, size);
		eventfd_write(thread.done_fd, size);
	}
	return arg;
}

/* If the thread cannot be started, the caller does its own writing. */
void log__start_thread(void)
{
	struct stat log;

	if (fstat(STDERR_FILENO, &log) || !S_ISREG(log.st_mode) || pipe2(thread.pipe, O_CLOEXEC))
		return;
	thread.done_fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
	thread.running = thread.done_fd >= 0 && !spawn_thread(&thread.id, copy_to_stderr, NULL);
	if (thread.running)
		return;
	close(thread.pipe[0]);
	close(thread.pipe[1]);
	if (thread.done_fd >= 0)
		close(thread.done_fd);
}

void log__stop_thread(void)
{
	if (!thread.running)
		return;
	close(thread.pipe[1]);
	pthread_join(thread.id, NULL);
	close(thread.pipe[0]);
	close(thread.done_fd);
	thread.running = false;
}

/* Writes up to PIPE_BUF bytes, or returns false if that would block. */
static bool write_at_once(const char *text, size_t len)
{
	int fd = thread.running ? thread.pipe[1] : STDERR_FILENO;
	eventfd_t done;

	if (thread.running && !eventfd_read(thread.done_fd, &done))
		thread.backlog -= done;
	/* stderr may be a pipe that nobody reads, or a terminal on hold. */
	if (!fd__is_ready(fd, POLLOUT, 0) || writen(fd, text, len) < 0)
		return false;
	if (!thread.running)
		return true;
	if (!thread.backlog)
		fd__is_ready(thread.done_fd, POLLIN, WRITE_WAIT_MS);
	thread.backlog += len;
	return true;
}

void log__limit(bool on)
{
	limited = on;
}

u64 log__nr_lost(void)
{
	return nr_lost;
}

static bool is_full(void)
{
	struct stat log;

	if (!limited || bytes_logged < MAX_LOG_SIZE || fstat(STDERR_FILENO, &log) ||
	    !S_ISREG(log.st_mode))
		return false;
	/* Someone has truncated the file. */
	if (log.st_size < MAX_LOG_SIZE)
		bytes_logged = 0;
	return bytes_logged;
}

void log__progress(const char *text)
{
	char line[256];

	if ((text || progress_shown) && isatty(STDERR_FILENO) &&
	    write_at_once(line, scnprintf(line, sizeof(line), "\r%.200s\033[K", text ?: "")))
		progress_shown = text;
}

/* The time is in the form that perf's own messages have it. */
void log__at(u64 wall_time, const char *fmt, ...)
{
	time_t seconds = (time_t)(wall_time / NSEC_PER_SEC);
	char text[2048], date[32], line[sizeof(text) + 64];
	bool full = is_full(), printed;
	struct tm tm = {};
	va_list args;
	int len;

	log__progress(NULL);
	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	localtime_r(&seconds, &tm);
	strftime(date, sizeof(date), "%F %T", &tm);
	len = scnprintf(line, sizeof(line), "[%s.%06u] " LOG_PREFIX "%s ]\n", date,
			(unsigned int)(wall_time % NSEC_PER_SEC / NSEC_PER_USEC),
			full ? "this log is full; truncate it to get more messages" : text);
	printed = !(full && limit_shown) && write_at_once(line, len);
	limit_shown = full;
	bytes_logged += printed ? len : 0;
	nr_lost += full || !printed;
}

const char *log__skip_time(const char *line)
{
	int len = 0;

	/* NOLINTNEXTLINE(cert-err34-c): it converts nothing. */
	if (sscanf(line, "[%*4u-%*2u-%*2u %*2u:%*2u:%*2u.%*6u] %n", &len) == EOF)
		return line;
	return line + len;
}
