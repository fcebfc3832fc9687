// SPDX-License-Identifier: GPL-2.0
/*
 * Preloaded into a recorder, it brings about faults by files in the current folder.
 *
 *   clock-step   a symbolic link to the seconds that are added to the time of day
 *   stall        while it exists, fdatasync() does not return; it makes 'stalled'
 *   stall-sync  likewise for fsync(), which comes once a file has its name
 *   stall-log    likewise for write() to stderr
 *   stall-nice   likewise for setpriority() to 19
 *   no-tmpfile   while it exists, O_TMPFILE is refused, as on FAT and NFS
 *   no-exclude   while it exists, cpu-clock refuses exclude_guest, as IBS does
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *time)
{
	__typeof__(clock_gettime) *real = dlsym(RTLD_NEXT, __func__);
	char step[32] = "";
	int saved = errno, result = real(clock, time);

	if (result || clock != CLOCK_REALTIME)
		return result;
	if (readlink("clock-step", step, sizeof(step) - 1) > 0)
		time->tv_sec += strtol(step, NULL, 10);
	errno = saved;
	return 0;
}

static void stall_while(const char *path)
{
	int saved = errno;

	while (!access(path, F_OK)) {
		mkdir("stalled", 0700);
		usleep(10000);
	}
	errno = saved;
}

int fdatasync(int fd)
{
	stall_while("stall");
	return (int)syscall(SYS_fdatasync, fd);
}

int fsync(int fd)
{
	stall_while("stall-sync");
	return (int)syscall(SYS_fsync, fd);
}

int setpriority(__priority_which_t which, id_t who, int nice)
{
	if (nice == 19)
		stall_while("stall-nice");
	return (int)syscall(SYS_setpriority, which, who, nice);
}

ssize_t write(int fd, const void *data, size_t size)
{
	if (fd == STDERR_FILENO)
		stall_while("stall-log");
	return syscall(SYS_write, fd, data, size);
}

int openat64(int dir, const char *path, int flags, ...)
{
	bool nameless = (flags & O_TMPFILE) == O_TMPFILE;
	va_list args;
	mode_t mode;

	va_start(args, flags);
	mode = nameless || flags & O_CREAT ? va_arg(args, mode_t) : 0;
	va_end(args);
	if (nameless && !access("no-tmpfile", F_OK)) {
		errno = EOPNOTSUPP;
		return -1;
	}
	return (int)syscall(SYS_openat, dir, path, flags | O_LARGEFILE, mode);
}

static bool is_refused(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_CPU_CLOCK &&
	       attr->exclude_guest && attr->sample_period && !access("no-exclude", F_OK);
}

long syscall(long number, ...)
{
	__typeof__(syscall) *real = dlsym(RTLD_NEXT, __func__);
	void *arg[6];
	va_list args;

	va_start(args, number);
	for (int i = 0; i < 6; i++)
		arg[i] = va_arg(args, void *);
	va_end(args);
	if (number == SYS_perf_event_open && is_refused(arg[0])) {
		errno = EINVAL;
		return -1;
	}
	return real(number, arg[0], arg[1], arg[2], arg[3], arg[4], arg[5]);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
