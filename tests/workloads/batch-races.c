// SPDX-License-Identifier: GPL-2.0
/*
 * Preloaded into perf, it makes a rare race happen. RACE says which:
 *
 *   switch   the task is being switched out: a lone event has the times of the read before
 *   exit     a child is preempted in its exit: for 0.2 s from the second read, a group is ECHILD
 *   fork     while the file 'forking' exists, an enable misses its task, which is being forked
 *   open     once a task has its first event, perf makes the file 'opened' and awaits 'forked'
 *   preempt  perf is off its CPU for 0.2 s before the first read
 *   signal   SIGTERM comes just before a read of the FIFO 'ctl' that would wait, with no timer
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static bool is_file(int fd, const char *part)
{
	char path[32], name[4096] = "";

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	return readlink(path, name, sizeof(name) - 1) > 0 && strstr(name, part);
}

static void signal_before_the_wait(int fd)
{
	if (strcmp(getenv("RACE") ?: "", "signal") || !is_file(fd, "/ctl") ||
	    fcntl(fd, F_GETFL) & O_NONBLOCK)
		return;
	signal(SIGRTMIN, SIG_IGN);
	raise(SIGTERM);
}

static bool is_exiting(void)
{
	static double until;
	static int nr_reads;
	struct timespec time;
	double now;

	clock_gettime(CLOCK_MONOTONIC, &time);
	now = (double)time.tv_sec + (double)time.tv_nsec / 1e9;
	if (++nr_reads == 2)
		until = now + 0.2;
	return now < until;
}

/* The words are the count and two times. Every second read is hit. */
static void give_stale_times(uint64_t *words)
{
	static uint64_t times[2];
	static int nr_reads;

	if (nr_reads++ % 2)
		memcpy(words + 1, times, sizeof(times));
	else
		memcpy(times, words + 1, sizeof(times));
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
ssize_t read(int fd, void *data, size_t size)
{
	__typeof__(read) *real = dlsym(RTLD_NEXT, __func__);
	const char *race = is_file(fd, "perf_event") ? getenv("RACE") ?: "" : "";
	static int nr_reads;
	ssize_t got;

	signal_before_the_wait(fd);
	if (!strcmp(race, "preempt") && ++nr_reads == 1)
		usleep(200000);
	if (!strcmp(race, "exit") && is_exiting()) {
		errno = ECHILD;
		return -1;
	}
	got = real(fd, data, size);
	if (!strcmp(race, "switch") && got == 3 * sizeof(uint64_t))
		give_stale_times(data);
	return got;
}

int ioctl(int fd, unsigned long request, ...)
{
	__typeof__(ioctl) *real = dlsym(RTLD_NEXT, __func__);
	va_list args;
	long arg;

	va_start(args, request);
	arg = va_arg(args, long);
	va_end(args);
	if (request == PERF_EVENT_IOC_ENABLE && !strcmp(getenv("RACE") ?: "", "fork") &&
	    !access("forking", F_OK))
		return 0;
	return real(fd, request, arg);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
long syscall(long number, ...)
{
	__typeof__(syscall) *real = dlsym(RTLD_NEXT, __func__);
	long arg[6], result;
	va_list args;

	va_start(args, number);
	for (int i = 0; i < 6; i++)
		arg[i] = va_arg(args, long);
	va_end(args);
	result = real(number, arg[0], arg[1], arg[2], arg[3], arg[4], arg[5]);
	if (number == SYS_perf_event_open && result >= 0 && (pid_t)arg[1] > 0 &&
	    !strcmp(getenv("RACE") ?: "", "open")) {
		close(creat("opened", 0600));
		while (access("forked", F_OK))
			usleep(1000);
	}
	return result;
}
