// SPDX-License-Identifier: GPL-2.0
/*
 * Writes to perf's shared memory as no library would.
 *
 * usage: forge multiplexed   one batch of 1 ms, in which each event counted 100 in a quarter of it
 *        forge timeless      the same, but in no time
 *        forge offer         prints for each group whether it may be read from user space
 *        forge garbage       random bytes, for a while; and it tries to cut the memory short
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include "abi.h"

static void write_row(struct perfctl_shared *shared, uint64_t enabled)
{
	struct perfctl_row *row = (struct perfctl_row *)(shared + 1);
	uint64_t *word = row->words;

	*row = (struct perfctl_row){ .state = PERFCTL_SLOT_READY, .tid = 1, .duration = 1000000 };
	for (uint32_t i = 0; i < shared->nr_events; i++) {
		if (shared->events[i].group_size) {
			*word++ = 1;
			*word++ = enabled;
			*word++ = enabled / 4;
		}
		*word++ = 100;
	}
	__atomic_store_n(&shared->head, 1, __ATOMIC_RELEASE);
}

static void print_offer(const struct perfctl_shared *shared)
{
	for (uint32_t i = 0; i < shared->nr_events; i++) {
		if (shared->events[i].group_size)
			printf("%u\n", shared->events[i].user_read);
	}
}

static void garbage(struct perfctl_shared *shared, size_t size)
{
	for (int round = 0; round < 100; round++) {
		/* Small numbers get past more checks. */
		for (size_t i = 0; i < size / 4; i++)
			((uint32_t *)shared)[i] = round % 2 ? random() * 2 : random() % 3;
		perfctl_wake_reader(shared);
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
	else if (!strcmp(argv[1], "offer"))
		print_offer(shared);
	else
		write_row(shared, strcmp(argv[1], "timeless") ? 1000000 : 0);
	return 0;
}
