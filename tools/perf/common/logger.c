// SPDX-License-Identifier: GPL-2.0
/* The log is often on the disk that has stalled, and the recording must go on. */
#include <fcntl.h>
#include <internal/lib.h>
#include <limits.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>
#include "common/spawn.h"
#include "common/logger.h"

/* So that as a rule, whoever gets an answer finds the message in the log. */
#define PATIENCE_MS 20

static struct {
	bool		running;
	pthread_t	thread;
	int		pipe[2];
	/* Counts the bytes that the thread is done with. */
	int		done_fd;
	size_t		backlog;
} logger;

static void *logger_thread(void *arg)
{
	char buf[PIPE_BUF];
	ssize_t size;

	prctl(PR_SET_NAME, "perf-logger");
	while ((size = read(logger.pipe[0], buf, sizeof(buf))) > 0) {
		writen(STDERR_FILENO, buf, size);
		eventfd_write(logger.done_fd, size);
	}
	return arg;
}

/* If it cannot, the caller does its own writing. */
void logger__start(void)
{
	struct stat log;

	if (fstat(STDERR_FILENO, &log) || !S_ISREG(log.st_mode) || pipe2(logger.pipe, O_CLOEXEC))
		return;
	logger.done_fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
	logger.running = logger.done_fd >= 0 && !spawn_thread(&logger.thread, logger_thread, NULL);
	if (logger.running)
		return;
	close(logger.pipe[0]);
	close(logger.pipe[1]);
	if (logger.done_fd >= 0)
		close(logger.done_fd);
}

void logger__stop(void)
{
	if (!logger.running)
		return;
	close(logger.pipe[1]);
	pthread_join(logger.thread, NULL);
	close(logger.pipe[0]);
	close(logger.done_fd);
	logger.running = false;
}

static bool is_ready(int fd, short events, int timeout_ms)
{
	struct pollfd entry = { .fd = fd, .events = events };

	return poll(&entry, 1, timeout_ms) != 0;
}

bool logger__write(const char *text, size_t len)
{
	int fd = logger.running ? logger.pipe[1] : STDERR_FILENO;
	eventfd_t done;

	if (logger.running && !eventfd_read(logger.done_fd, &done))
		logger.backlog -= done;
	/* Nor may a pipe that nobody reads, or a terminal on hold, stop the recording. */
	if (!is_ready(fd, POLLOUT, 0) || writen(fd, text, len) < 0)
		return false;
	if (!logger.running)
		return true;
	if (!logger.backlog)
		is_ready(logger.done_fd, POLLIN, PATIENCE_MS);
	logger.backlog += len;
	return true;
}
