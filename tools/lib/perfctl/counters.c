// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include "counters.h"
#include "fd-limit.h"
#include "userread.h"

static void unmap_group(struct perf_event_mmap_page **pages, uint32_t nr)
{
	for (uint32_t i = 0; i < nr; i++) {
		if (pages[i])
			munmap(pages[i], getpagesize());
		pages[i] = NULL;
	}
}

/* The pages count against a limit on locked memory. If they cannot be had, read() is used. */
static void map_group(struct perf_event_mmap_page **pages, const int *fds, uint32_t nr)
{
	for (uint32_t i = 0; i < nr; i++) {
		void *page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fds[i], 0);

		if (page == MAP_FAILED) {
			unmap_group(pages, i);
			return;
		}
		pages[i] = page;
	}
}

static int open_event(struct perfctl_counters *counters, struct perfctl_event *event, int leader)
{
	int fd = (int)syscall(SYS_perf_event_open, event->attr, 0, -1, leader,
			      PERF_FLAG_FD_CLOEXEC);

	if (fd < 0)
		return -errno;
	fd = perfctl_move_fd_above_limit(fd);
	if (fd < 0)
		return fd;
	counters->fds[counters->nr_open++] = fd;
	return *event->filter && ioctl(fd, PERF_EVENT_IOC_SET_FILTER, event->filter) ? -errno : 0;
}

static int open_group(struct perfctl_counters *counters, struct perfctl_event *events, uint32_t nr)
{
	uint32_t first = counters->nr_open;
	const int *fds = &counters->fds[first];

	for (uint32_t i = 0; i < nr; i++) {
		int err = open_event(counters, &events[i], i ? *fds : -1);

		if (err)
			return err;
	}
	if (HAVE_USER_READ && events->user_read)
		map_group(&counters->pages[first], fds, nr);
	return ioctl(*fds, PERF_EVENT_IOC_ENABLE, 0) ? -errno : 0;
}

int perfctl_counters__open(struct perfctl_counters *counters, const struct perfctl_shm *shm)
{
	for (uint32_t i = 0; i < shm->nr_events; i += shm->group_size[i]) {
		int err = open_group(counters, &shm->shared->events[i], shm->group_size[i]);

		if (err) {
			perfctl_counters__close(counters, true);
			return err;
		}
	}
	return 0;
}

void perfctl_counters__close(struct perfctl_counters *counters, bool unmap)
{
	if (unmap)
		unmap_group(counters->pages, counters->nr_open);
	for (uint32_t i = 0; i < counters->nr_open; i++)
		close(counters->fds[i]);
	memset(counters, 0, sizeof(*counters));
}

static bool read_from_pages(struct perf_event_mmap_page *const *pages, uint32_t nr, uint64_t *words)
{
	struct user_reading reading = {};

	for (uint32_t i = 0; i < nr; i++) {
		if (!user_read(pages[i], (struct user_cpu){ native_counter, native_cycles },
			       &reading))
			return false;
		words[PERFCTL_WORD_COUNTS + i] = reading.count;
		if (i)
			continue;
		words[PERFCTL_WORD_ENABLED] = reading.enabled;
		words[PERFCTL_WORD_RUNNING] = reading.running;
	}
	words[PERFCTL_WORD_VALID] = nr;
	return true;
}

void perfctl_counters__read(const struct perfctl_counters *counters,
			    const struct perfctl_shm *shm, uint64_t *words)
{
	for (uint32_t i = 0, nr; i < shm->nr_events; i += nr) {
		long size;

		nr = shm->group_size[i];
		size = (long)((PERFCTL_WORD_COUNTS + nr) * sizeof(*words));
		/* libc's read() would be a cancellation point. */
		if (!(HAVE_USER_READ && counters->pages[i] &&
		      read_from_pages(&counters->pages[i], nr, words)) &&
		    syscall(SYS_read, counters->fds[i], words, size) != size)
			words[PERFCTL_WORD_VALID] = 0;
		words += PERFCTL_WORD_COUNTS + nr;
	}
}
