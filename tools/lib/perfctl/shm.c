// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include "shm.h"

/* Slots that a writer still holds from an earlier lap are skipped, up to this many. */
#define MAX_TRIES 64

/* The smallest size of a page. */
#define PAGE_BYTES 4096

/* A bit for each page of the first 256 MiB. Later pages always count as new. */
static uint32_t written_pages[2048];

struct address {
	unsigned long long	pid, fd, device, inode;
};

static bool is_at(const struct address *address, const struct stat *file)
{
	return S_ISREG(file->st_mode) && file->st_dev == address->device &&
	       file->st_ino == address->inode;
}

static void *map_fd(int fd, const struct address *address, size_t *size)
{
	struct stat file;

	if (fstat(fd, &file) || !is_at(address, &file))
		return MAP_FAILED;
	*size = file.st_size;
	return mmap(NULL, *size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
}

/*
 * Tries the inherited descriptor, which survives a change of user, and then perf's own in
 * /proc, which survives a wrapper that closes descriptors.
 */
static void *map_shared(const struct address *address, size_t *size)
{
	void *memory = map_fd((int)address->fd, address, size);
	struct stat file;
	char path[64];
	int fd;

	if (memory != MAP_FAILED)
		return memory;

	/* If perf is gone, this path may be anybody's device, so check before opening it. */
	snprintf(path, sizeof(path), "/proc/%llu/fd/%llu", address->pid, address->fd);
	if (stat(path, &file) || !is_at(address, &file))
		return MAP_FAILED;
	fd = open(path, O_RDWR | O_CLOEXEC);
	if (fd >= 0) {
		memory = map_fd(fd, address, size);
		close(fd);
	}
	return memory;
}

static bool read_layout(struct perfctl_shm *shm, struct perfctl_shared *shared, size_t size)
{
	if (size < sizeof(*shared))
		return false;
	shm->nr_events = shared->nr_events;
	shm->nr_slots = shared->nr_slots;
	shm->regions_wanted = shared->regions_wanted;
	if (shm->nr_events > PERFCTL_MAX_EVENTS)
		return false;

	for (uint32_t i = 0, members; i < shm->nr_events; i += members) {
		members = shared->events[i].group_size;
		if (!members || members > shm->nr_events - i)
			return false;
		shm->group_size[i] = members;
		shm->nr_words += PERFCTL_WORD_COUNTS + members;
	}
	while (shm->wake_mask < shm->nr_slots / 16)
		shm->wake_mask = shm->wake_mask * 2 + 1;
	return shm->nr_slots <= (size - sizeof(*shared)) / perfctl_slot_size(shm->nr_words);
}

bool perfctl_shm__attach(struct perfctl_shm *shm)
{
	const char *text = secure_getenv(PERFCTL_ENV_BATCH);
	struct perfctl_shared *shared;
	struct address address;
	size_t size = 0;

	if (!text || sscanf(text, "%llu:%llu:%llu:%llu", &address.pid, &address.fd, &address.device,
			    &address.inode) != 4)
		return false;
	shared = map_shared(&address, &size);
	if (shared == MAP_FAILED)
		return false;

	if (shared->version != PERFCTL_VERSION || !read_layout(shm, shared, size)) {
		__atomic_add_fetch(&shared->nr_other_version, 1, __ATOMIC_RELAXED);
		munmap(shared, size);
		return false;
	}
	madvise(shared, size, MADV_DONTDUMP);
	shm->shared = shared;
	return true;
}

/* A ticket is the number of a row. Returns false if the ring is full. */
static bool take_ticket(const struct perfctl_shm *shm, uint64_t *ticket)
{
	struct perfctl_shared *shared = shm->shared;

	*ticket = __atomic_load_n(&shared->head, __ATOMIC_RELAXED);
	do {
		/* Negative if the ticket is stale; the exchange then fails. */
		int64_t used = *ticket - __atomic_load_n(&shared->tail, __ATOMIC_ACQUIRE);

		if (used >= shm->nr_slots)
			return false;
	} while (!__atomic_compare_exchange_n(&shared->head, ticket, *ticket + 1, true,
					      __ATOMIC_RELAXED, __ATOMIC_RELAXED));
	return true;
}

/*
 * perf does not wait for a writer that was stopped or killed in mid-row. So the slot of a
 * ticket may still be in use, and has to be claimed too.
 */
struct perfctl_row *perfctl_shm__reserve(const struct perfctl_shm *shm, bool *wake)
{
	size_t slot_size = perfctl_slot_size(shm->nr_words);
	char *slots = (char *)(shm->shared + 1);
	uint64_t ticket;

	*wake = false;
	for (int i = 0; i < MAX_TRIES && take_ticket(shm, &ticket); i++) {
		char *slot = slots + ticket % shm->nr_slots * slot_size;
		struct perfctl_row *row = (struct perfctl_row *)slot;
		uint32_t state = PERFCTL_SLOT_FREE;

		*wake |= (ticket & shm->wake_mask) == shm->wake_mask;
		if (!__atomic_compare_exchange_n(&row->state, &state, PERFCTL_SLOT_WRITING, false,
						 __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
			continue;
		/* The next slot was last written by perf, on another CPU. */
		__builtin_prefetch(slot + slot_size, 1);
		__builtin_prefetch(slot + slot_size + 64, 1);
		return row;
	}
	return NULL;
}

bool perfctl_shm__note_written(const struct perfctl_shm *shm, const void *from, const void *to)
{
	const char *base = (const char *)shm->shared;
	size_t last = ((const char *)to - 1 - base) / PAGE_BYTES;
	bool is_new = false;

	if (last >= 8 * sizeof(written_pages))
		return true;
	for (size_t page = ((const char *)from - base) / PAGE_BYTES; page <= last; page++) {
		uint32_t *word = &written_pages[page / 32], bit = 1U << page % 32;

		if (__atomic_load_n(word, __ATOMIC_RELAXED) & bit)
			continue;
		__atomic_or_fetch(word, bit, __ATOMIC_RELAXED);
		is_new = true;
	}
	return is_new;
}

void perfctl_shm__forget_written(void)
{
	memset(written_pages, 0, sizeof(written_pages));
}
