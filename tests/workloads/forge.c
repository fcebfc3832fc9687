// SPDX-License-Identifier: GPL-2.0
/*
 * Writes to perf's shared memory as no library would.
 *
 * usage: forge multiplexed   one batch of 1 ms, in which each event counted 100 in a quarter of it
 *        forge garbage       random bytes, for a while; and it tries to cut the memory short
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include "../../tools/lib/perfctl/abi.h"

static void multiplexed(struct perfctl_shared *shared)
{
	struct perfctl_row *row = (struct perfctl_row *)(shared + 1);
	uint64_t *word = row->words;

	*row = (struct perfctl_row){ .state = PERFCTL_SLOT_READY, .tid = 1, .duration = 1000000 };
	for (uint32_t i = 0; i < shared->nr_events; i++) {
		if (shared->events[i].group_size) {
			*word++ = 1;
			*word++ = 1000000;
			*word++ = 250000;
		}
		*word++ = 100;
	}
	__atomic_store_n(&shared->head, 1, __ATOMIC_RELEASE);
}

static void garbage(struct perfctl_shared *shared, size_t size)
{
	for (int round = 0; round < 100; round++) {
		/* Small numbers get past more checks. */
		for (size_t i = 0; i < size / 4; i++)
			((uint32_t *)shared)[i] = round % 2 ? random() * 2 : random() % 3;
		perfctl_ring_bell(shared);
		usleep(1000);
	}
}

int main(int argc, char **argv)
{
	const char *colon = strchr(getenv(PERFCTL_ENV_BATCH) ?: "", ':');
	int fd = colon ? atoi(colon + 1) : -1;
	struct stat file;
	void *shared;

	if (argc != 2 || fstat(fd, &file) || !ftruncate(fd, 0))
		return 1;
	shared = mmap(NULL, file.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (shared == MAP_FAILED)
		return 1;
	if (!strcmp(argv[1], "garbage"))
		garbage(shared, file.st_size);
	else
		multiplexed(shared);
	return 0;
}
