// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <linux/compiler.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include "common/clock.h"
#include "control/blocking.h"

static volatile sig_atomic_t own_fd = -1, is_interrupted;
static timer_t timer;
static u64 timer_deadline;

/* Unlike EINTR, the flag also ends a read that starts just after the signal. */
void blocking_pipe__interrupt(void)
{
	int saved_errno = errno;

	is_interrupted = true;
	if (own_fd >= 0)
		fcntl(own_fd, F_SETFL, O_NONBLOCK);
	errno = saved_errno;
}

void blocking_pipe__resume(void)
{
	if (!is_interrupted)
		return;
	is_interrupted = false;
	fcntl(own_fd, F_SETFL, 0);
}

static void on_deadline(int signo __maybe_unused)
{
	blocking_pipe__interrupt();
}

/* perf stat takes SIGALRM for the end of the run. */
static bool create_timer(void)
{
	struct sigaction action = { .sa_handler = on_deadline, .sa_flags = SA_RESTART };
	struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGRTMIN };
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGRTMIN);
	timer_deadline = 0;
	return !sigaction(SIGRTMIN, &action, NULL) &&
	       !pthread_sigmask(SIG_UNBLOCK, &signals, NULL) &&
	       !timer_create(CLOCK_MONOTONIC, &event, &timer);
}

void blocking_pipe__set_deadline(u64 deadline)
{
	struct itimerspec once = {};

	if (deadline == timer_deadline)
		return;
	timer_deadline = deadline;
	once.it_value = timespec__from_ns(deadline);
	timer_settime(timer, TIMER_ABSTIME, &once, NULL);
}

int blocking_pipe__open(int fd)
{
	struct stat file;
	char path[32];

	if (fstat(fd, &file) || !S_ISFIFO(file.st_mode) ||
	    (fcntl(fd, F_GETFL) & O_ACCMODE) == O_WRONLY || !create_timer())
		return -1;
	/* A copy by dup() would share O_NONBLOCK with the client. */
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	own_fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	is_interrupted = true;
	if (own_fd < 0)
		timer_delete(timer);
	return own_fd;
}

void blocking_pipe__close(void)
{
	int fd = own_fd;

	own_fd = -1;
	close(fd);
	timer_delete(timer);
}
