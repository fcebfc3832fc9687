// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include "common/memcg.h"
#include "stat/batch/record/shm.h"

#define MAX_DEFAULT_SIZE (256ULL << 20)

/*
 * Large, since even at its best priority the collector may wait half a second for a CPU. Yet
 * it is a small part of the memory that the program may use: the program maps the buffer,
 * pays for its pages, and may lock it.
 */
u64 batch_shm__default_size(void)
{
	u64 room = min_t(u64, (u64)sysconf(_SC_PHYS_PAGES) * getpagesize(), SIZE_MAX);
	struct rlimit limit;

	if (!getrlimit(RLIMIT_AS, &limit))
		room = min_t(u64, room, limit.rlim_cur);
	/* A lower limit is the system's default, which nobody meant for a whole program. */
	if (!getrlimit(RLIMIT_MEMLOCK, &limit) && limit.rlim_cur > BATCH_RING_LAP)
		room = min_t(u64, room, limit.rlim_cur);
	room = min_t(u64, room, memcg__room(0));
	return clamp(room / 32, (u64)BATCH_RING_LAP, (u64)MAX_DEFAULT_SIZE);
}

int batch_shm__init(struct batch_shm *shm, u64 buffer)
{
	void *memory;
	int fd = memfd_create("perfctl", MFD_CLOEXEC | MFD_ALLOW_SEALING);

	/* The descriptor goes above the low numbers, which shell scripts redirect freely. */
	*shm = (struct batch_shm){
		.fd = fd < 0 ? fd : fcntl(fd, F_DUPFD_CLOEXEC, 10),
		.size = sizeof(struct perfctl_shared) + buffer,
	};
	if (fd >= 0)
		close(fd);
	/* Without the seals, a program could truncate the memory and crash perf. */
	if (shm->fd < 0 || ftruncate(shm->fd, shm->size) ||
	    fcntl(shm->fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW))
		return -errno;
	memory = mmap(NULL, shm->size, PROT_READ | PROT_WRITE, MAP_SHARED, shm->fd, 0);
	if (memory == MAP_FAILED)
		return -errno;
	shm->ring.shared = memory;
	shm->ring.shared->version = PERFCTL_VERSION;
	shm->ring.shared->regions_wanted = 1;
	return 0;
}

bool batch_shm__unmap(struct batch_shm *shm)
{
	munmap(shm->ring.shared, shm->size);
	shm->ring.shared = NULL;
	/* The kernel refuses this seal while there is a writable mapping. */
	return fcntl(shm->fd, F_ADD_SEALS, F_SEAL_WRITE) && errno == EBUSY;
}

void batch_shm__exit(struct batch_shm *shm)
{
	if (shm->ring.shared)
		munmap(shm->ring.shared, shm->size);
	if (shm->size && shm->fd >= 0)
		close(shm->fd);
	free(shm->ring.cells);
}

void batch_shm__share(struct batch_shm *shm, bool shared)
{
	struct stat file;
	char address[96];

	unsetenv(PERFCTL_ENV_BATCH);
	fcntl(shm->fd, F_SETFD, shared ? 0 : FD_CLOEXEC);
	if (!shared || fstat(shm->fd, &file))
		return;
	snprintf(address, sizeof(address), "%d:%d:%llu:%llu", getpid(), shm->fd,
		 (unsigned long long)file.st_dev, (unsigned long long)file.st_ino);
	setenv(PERFCTL_ENV_BATCH, address, 1);
}

void batch_shm__count_losses(const struct batch_shm *shm, struct batch_losses *losses)
{
	int err = (int)__atomic_load_n(&shm->ring.shared->open_errno, __ATOMIC_RELAXED);
	char text[128];

	batch_ring__count_losses(&shm->ring, losses);
	if (shm->refusal)
		strlcpy(losses->reason, shm->refusal, sizeof(losses->reason));
	else if (err)
		snprintf(losses->reason, sizeof(losses->reason),
			 "a thread could not open the events: %s%s",
			 str_error_r(err, text, sizeof(text)),
			 err == EMFILE ? "; raise ulimit -Hn" :
			 err == EACCES ? "; if it gives up root, use --all-user" : "");
}
