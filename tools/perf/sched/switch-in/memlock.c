// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel charges a ring first to an allowance that all of a user's processes share,
 * and then to RLIMIT_MEMLOCK. It does not tell how much of the first is left, so the
 * only way to know whether rings fit is to map some of that size.
 */
#include <errno.h>
#include <internal/lib.h>
#include <linux/capability.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>
#include "common/compat.h"
#include "perf-sys.h"
#include "sched/switch-in/memlock.h"
#include "util/cap.h"

/* The inode number of the initial user namespace. */
#define FIRST_USER_NAMESPACE 0xeffffffdU

/* A container's own CAP_IPC_LOCK does not count. */
static bool has_no_limit(void)
{
	struct stat namespace;

	return perf_cap__capable(CAP_IPC_LOCK) &&
	       (stat("/proc/self/ns/user", &namespace) || namespace.st_ino == FIRST_USER_NAMESPACE);
}

/* Returns 0 or a negative errno, which is -EPERM only at the limit. */
static int map_trial_ring(struct iovec *ring, size_t size)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr), .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY,
		.disabled = 1, .exclude_kernel = 1,
	};
	int fd = sys_perf_event_open(&attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC), err;

	if (fd < 0)
		return -ENODEV;
	ring->iov_len = size + page_size;
	ring->iov_base = mmap(NULL, ring->iov_len, PROT_READ, MAP_SHARED, fd, 0);
	err = ring->iov_base == MAP_FAILED ? -errno : 0;
	close(fd);
	return err;
}

/* Any other failure is left to the real rings, whose message will name it. */
bool memlock__is_exceeded(const struct ring_set *sets, int nr_sets)
{
	int nr_rings = 0, nr_mapped = 0, err;
	struct iovec *rings;

	if (has_no_limit())
		return false;
	for (int i = 0; i < nr_sets; i++)
		nr_rings += sets[i].nr;
	rings = calloc(nr_rings + 1, sizeof(*rings));
	err = rings ? 0 : -ENOMEM;
	for (int i = 0; i < nr_sets; i++) {
		for (int ring = 0; ring < sets[i].nr && !err; ring++) {
			err = map_trial_ring(&rings[nr_mapped], sets[i].size);
			nr_mapped += !err;
		}
	}
	while (nr_mapped--)
		munmap(rings[nr_mapped].iov_base, rings[nr_mapped].iov_len);
	free(rings);
	return err == -EPERM;
}

static struct ring_set *largest_to_halve(struct ring_set *sets, int nr_sets)
{
	struct ring_set *largest = NULL;

	for (struct ring_set *set = sets; set < sets + nr_sets; set++) {
		if (set->size > set->least && set->size > page_size &&
		    (!largest || set->size > largest->size))
			largest = set;
	}
	return largest;
}

void ring_sets__shrink(struct ring_set *sets, int nr_sets,
		       bool (*too_large)(const struct ring_set *sets, int nr_sets))
{
	struct ring_set *set;

	while ((set = largest_to_halve(sets, nr_sets)) && too_large(sets, nr_sets))
		set->size /= 2;
}
