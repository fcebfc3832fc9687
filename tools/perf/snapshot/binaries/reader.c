// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <internal/lib.h>
#include "common/staged-file.h"
#include "snapshot/binaries/locate.h"
#include "snapshot/binaries/reader.h"

#define READ_SIZE	(512UL * 1024)
#define READ_TIMEOUT	(2ULL * NSEC_PER_SEC)

/* It refers to nothing else, as a job that hangs outlives the dump. */
struct binary_reader {
	struct fs_job		job;
	struct binary_place	place;
	struct build_id		build_id;
	struct file_version	version;

	u64			offset;
	size_t			size;
	void			*block;
	int			err;
	bool			at_its_path;
	char			path[];
};

static void read_block(struct fs_job *job)
{
	struct binary_reader *reader = container_of(job, struct binary_reader, job);
	int fd = locate__again(&reader->place, &reader->build_id, &reader->version,
			       &reader->at_its_path);

	reader->err = min(fd, 0);
	if (fd < 0)
		return;
	if (reader->size &&
	    (preadn(fd, reader->block, reader->size, (off_t)reader->offset) <= 0 ||
	     !file_version__matches(fd, &reader->version)))
		reader->err = -ESTALE;
	close(fd);
}

static void destroy(struct fs_job *job)
{
	struct binary_reader *reader = container_of(job, struct binary_reader, job);

	free(reader->block);
	free(reader);
}

/*
 * Names a workers' queue for each folder. The path is tried first here, and may lead into any
 * file system, so the binary's device would not do.
 */
static u64 queue_of(const char *path)
{
	u64 hash = 0;

	for (const char *end = strrchr(path, '/'); path < end; path++)
		hash = hash * 31 + *path;
	return hash | 1ULL << 63;
}

static int run(struct binary_reader *reader)
{
	fs_workers__add(&reader->job, queue_of(reader->path));
	return fs_workers__wait(&reader->job, READ_TIMEOUT) ? reader->err : -ETIMEDOUT;
}

int binary_reader__open(struct binary_reader **result, const struct binary *binary,
			bool *at_its_path)
{
	size_t size = strlen(binary->place.path) + 1;
	struct binary_reader *reader = calloc(1, sizeof(*reader) + size);
	int err;

	*result = reader;
	*at_its_path = false;
	if (!reader)
		return -ENOMEM;
	reader->job = (struct fs_job){ .run = read_block, .destroy = destroy };
	reader->place = binary->place;
	reader->place.path = memcpy(reader->path, binary->place.path, size);
	reader->build_id = binary->facts.build_id;
	reader->version = binary->facts.version;

	err = run(reader);
	*at_its_path = !err && reader->at_its_path;
	return err;
}

int binary_reader__copy(struct binary_reader *reader, struct staged_file *to)
{
	u64 size = reader->version.size;
	int err = fs_job__is_done(&reader->job) ? 0 : -ETIMEDOUT;

	if (!err && !reader->block) {
		reader->block = malloc(READ_SIZE);
		err = reader->block ? 0 : -ENOMEM;
	}
	while (!err && to->size < size) {
		reader->offset = to->size;
		reader->size = min_t(u64, size - to->size, READ_SIZE);
		err = run(reader) ?: staged_file__write(to, reader->block, reader->size);
	}
	return err;
}

void binary_reader__close(struct binary_reader *reader)
{
	if (reader)
		fs_workers__drop(&reader->job);
}
