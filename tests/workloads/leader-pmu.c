// SPDX-License-Identifier: GPL-2.0
/*
 * Preloaded into perf, it stands in for a core PMU like Intel's, with the kernel's rules for
 * groups. Software events do the counting: page faults for "slots" and the topdown events, and
 * context switches for the others. A group that does not fit waits for good.
 *
 *   PMU_COUNTERS  how many counters a CPU has; "slots" and the topdown events need none
 *   PMU_TAKEN     how many of them another program uses, for events that are not pinned
 *
 * The file 'pmu-log' gets a line "open CPU" for each hardware event, and "move" whenever Linux 6.1
 * would wait for a grace period to move a software group to the PMU.
 */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SLOTS	0x400
#define MAX_FDS	65536

static struct event {
	/* NULL if the descriptor is not an event's. */
	struct event	*head;
	int		cpu, nr_counters;
	bool		is_hardware, leads_topdown, is_pinned, is_on, waits, reads_group;
} events[MAX_FDS];
static int nr_fds;

static long real_syscall(long number, long a, long b, long c, long d, long e, long f)
{
	static __typeof__(syscall) *real;

	if (!real)
		real = dlsym(RTLD_NEXT, "syscall");
	return real(number, a, b, c, d, e, f);
}

static struct event *event_of(int fd)
{
	return fd >= 0 && fd < nr_fds && events[fd].head ? &events[fd] : NULL;
}

static int setting(const char *name)
{
	const char *text = getenv(name);

	return text ? (int)strtol(text, NULL, 10) : 0;
}

static void note(const char *what, int cpu)
{
	FILE *log = fopen("pmu-log", "ae");

	if (!log)
		abort();
	fprintf(log, "%s %d\n", what, cpu);
	fclose(log);
}

static long open_event(struct perf_event_attr attr, long pid, int cpu, int head_fd, long flags)
{
	bool is_raw = attr.type == PERF_TYPE_RAW, is_slots = is_raw && attr.config == SLOTS;
	bool is_topdown = is_raw && (attr.config & ~0x700ULL) == 0x8000;
	bool is_hardware = is_raw || attr.type == PERF_TYPE_HARDWARE;
	int needs = is_hardware && !is_slots && !is_topdown;
	struct event *head = event_of(head_fd);
	long fd;

	if ((is_topdown && !(head && head->leads_topdown)) ||
	    (head && head->nr_counters + needs > setting("PMU_COUNTERS"))) {
		errno = EINVAL;
		return -1;
	}
	if (is_hardware) {
		note("open", cpu);
		attr.type = PERF_TYPE_SOFTWARE;
		attr.config = needs ? PERF_COUNT_SW_CONTEXT_SWITCHES : PERF_COUNT_SW_PAGE_FAULTS;
	}
	fd = real_syscall(SYS_perf_event_open, (long)&attr, pid, cpu, head_fd, flags, 0);
	if (fd < 0 || fd >= MAX_FDS)
		return fd;
	nr_fds = fd < nr_fds ? nr_fds : (int)fd + 1;
	events[fd] = (struct event){
		.head = head ?: &events[fd], .cpu = cpu, .is_pinned = attr.pinned,
		.leads_topdown = is_slots && !attr.sample_period,
		.reads_group = attr.read_format & PERF_FORMAT_GROUP,
	};
	if (head && is_hardware && !head->is_hardware)
		note("move", cpu);
	events[fd].head->is_hardware |= is_hardware;
	events[fd].head->nr_counters += needs;
	return fd;
}

static bool fits(const struct event *head)
{
	int used = head->nr_counters + (head->is_pinned ? 0 : setting("PMU_TAKEN"));

	for (const struct event *other = events; other < events + nr_fds; other++) {
		if (other != head && other->is_on && other->cpu == head->cpu &&
		    (other->is_pinned || !head->is_pinned))
			used += other->nr_counters;
	}
	return !head->is_hardware || used <= setting("PMU_COUNTERS");
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
long syscall(long number, ...)
{
	long arg[6];
	va_list args;

	va_start(args, number);
	for (int i = 0; i < 6; i++)
		arg[i] = va_arg(args, long);
	va_end(args);
	if (number != SYS_perf_event_open)
		return real_syscall(number, arg[0], arg[1], arg[2], arg[3], arg[4], arg[5]);
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return open_event(*(struct perf_event_attr *)arg[0], arg[1], (int)arg[2], (int)arg[3],
			  arg[4]);
}

int ioctl(int fd, unsigned long request, ...)
{
	struct event *event = event_of(fd);
	va_list args;
	long arg;

	va_start(args, request);
	arg = va_arg(args, long);
	va_end(args);
	if (event && event == event->head &&
	    (request == PERF_EVENT_IOC_ENABLE || request == PERF_EVENT_IOC_DISABLE)) {
		event->waits = request == PERF_EVENT_IOC_ENABLE && !fits(event);
		event->is_on = request == PERF_EVENT_IOC_ENABLE && !event->waits;
		if (event->waits)
			return 0;
	}
	return (int)real_syscall(SYS_ioctl, fd, (long)request, arg, 0, 0, 0);
}

ssize_t read(int fd, void *data, size_t size)
{
	const struct event *event = event_of(fd);
	ssize_t len = real_syscall(SYS_read, fd, (long)data, (long)size, 0, 0, 0);

	if (!event || !event->head->waits)
		return len;
	if (event->is_pinned)
		return 0;
	/* The time enabled. */
	if (event->reads_group && len > 0)
		((uint64_t *)data)[1] += 1000;
	return len;
}

int close(int fd)
{
	if (event_of(fd))
		events[fd] = (struct event){};
	return (int)real_syscall(SYS_close, fd, 0, 0, 0, 0, 0);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
