// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include "common/spawn.h"
#include "common/staged-file.h"
#include "snapshot/binaries/cache-refs.h"
#include "snapshot/binaries/elf.h"
#include "snapshot/binaries/locate.h"
#include "snapshot/binaries/symbol-image.h"
#include "util/util.h"

#define DISK_ALLOWED (1ULL << 30)

struct quota {
	u64	used, allowed;
};

/* Static, as a worker that hangs outlives the recorder. */
static struct {
	/* Never held across I/O. */
	pthread_mutex_t		lock;
	struct list_head	all;
	struct quota		memory, disk;
	unsigned long		nr_open, max_open;
	bool			unwind;
} images;

void symbol_images__init(unsigned long max_open, bool unwind)
{
	mutex__init_inheriting(&images.lock);
	INIT_LIST_HEAD(&images.all);
	images.disk.allowed = DISK_ALLOWED;
	images.max_open = max_open;
	images.unwind = unwind;
}

u64 symbol_images__allow(u64 memory)
{
	__atomic_store_n(&images.memory.allowed, memory, __ATOMIC_RELAXED);
	return __atomic_load_n(&images.memory.used, __ATOMIC_RELAXED);
}

/* Grants at most half of what is left, so that no binary shuts out the others. */
static bool quota__take(struct quota *quota, u64 size)
{
	if (quota->used + 2 * size > __atomic_load_n(&quota->allowed, __ATOMIC_RELAXED))
		return false;
	__atomic_add_fetch(&quota->used, size, __ATOMIC_RELAXED);
	return true;
}

static bool take_room(struct symbol_image *image)
{
	bool taken;

	pthread_mutex_lock(&images.lock);
	taken = images.nr_open < images.max_open;
	image->on_disk = taken && !quota__take(&images.memory, image->size);
	if (image->on_disk)
		taken = quota__take(&images.disk, image->size);
	images.nr_open += taken;
	pthread_mutex_unlock(&images.lock);
	return taken;
}

static void close_file(struct fs_job *job)
{
	side_file__close(&container_of(job, struct symbol_image, closing)->file);
}

static void give_back(struct fs_job *job)
{
	struct symbol_image *image = container_of(job, struct symbol_image, closing);
	struct quota *quota = image->on_disk ? &images.disk : &images.memory;

	pthread_mutex_lock(&images.lock);
	__atomic_sub_fetch(&quota->used, image->size, __ATOMIC_RELAXED);
	images.nr_open--;
	pthread_mutex_unlock(&images.lock);
	free(image);
}

void symbol_image__put(struct symbol_image *image)
{
	bool last;

	if (!image)
		return;
	pthread_mutex_lock(&images.lock);
	last = !--image->refs;
	if (last)
		list_del(&image->node);
	pthread_mutex_unlock(&images.lock);
	if (!last)
		return;
	image->closing = (struct fs_job){
		.run = close_file, .destroy = give_back, .detached = true,
	};
	fs_workers__add(&image->closing, 0);
}

/* The size must match too, since a stripped binary has the build id of the whole one. */
static bool is_of(const struct symbol_image *image, const struct binary_facts *facts)
{
	if (!facts->build_id.size)
		return !memcmp(&image->version, &facts->version, sizeof(image->version));
	return image->version.size == facts->version.size &&
	       !memcmp(image->build_id.data, facts->build_id.data, BUILD_ID_SIZE);
}

static struct symbol_image *find(const struct binary_facts *facts)
{
	struct symbol_image *image, *found = NULL;

	pthread_mutex_lock(&images.lock);
	list_for_each_entry(image, &images.all, node) {
		if (is_of(image, facts)) {
			found = image;
			found->refs++;
			break;
		}
	}
	pthread_mutex_unlock(&images.lock);
	return found;
}

/* Returns a nameless file in the build-id cache for @size bytes, or a negative errno. */
static int open_scratch(u64 size)
{
	struct staged_file file;
	int ret;

	binary_cache__make_dirs(buildid_dir);
	/* Ask for twice the room, since a dump will copy the file. */
	ret = staged_file__open(&file, buildid_dir) ?: staged_file__check_room(&file, 2 * size);
	if (!ret) {
		ret = file.fd;
		file.fd = -1;
	}
	staged_file__close(&file);
	return ret;
}

static int fill(struct symbol_image *image, Elf *elf, int from)
{
	struct side_file *file = &image->file;
	int err;

	if (image->on_disk)
		file->fd = open_scratch(image->size);
	else
		side_file__create(file, image->size);
	/* Give it the binary's size, since libelf checks the sections' offsets against that. */
	if (file->fd < 0 || ftruncate(file->fd, (off_t)image->version.size))
		return -ENOSPC;
	err = elf__extract(elf, from, file->fd, images.unwind);
	image->stored = side_file__seal(file);
	return err ?: file_version__matches(from, &image->version) ? 0 : -ESTALE;
}

static struct symbol_image *symbol_image__new(const struct binary_facts *facts, u64 size)
{
	struct symbol_image *image = calloc(1, sizeof(*image));

	if (!image)
		return NULL;
	image->refs = 1;
	image->build_id = facts->build_id;
	image->version = facts->version;
	image->size = size;
	INIT_LIST_HEAD(&image->node);
	if (size && take_room(image))
		return image;
	free(image);
	return NULL;
}

static struct symbol_image *share(struct symbol_image *image)
{
	pthread_mutex_lock(&images.lock);
	list_add(&image->node, &images.all);
	pthread_mutex_unlock(&images.lock);
	return image;
}

struct symbol_image *symbol_image__get(Elf *elf, int fd, const struct binary_facts *facts)
{
	struct symbol_image *image = find(facts);

	if (image)
		return image;
	image = symbol_image__new(facts,
				  elf__extract_size(elf, facts->version.size, images.unwind));
	if (image && !fill(image, elf, fd))
		return share(image);
	symbol_image__put(image);
	return NULL;
}

struct symbol_image *symbol_image__recover(int dir_fd, const struct stored_side_file *stored,
					   const struct binary_facts *facts)
{
	struct symbol_image *image = find(facts);
	struct stat st;
	int fd;

	if (image)
		return image;
	fd = side_file__open_sealed(dir_fd, stored);
	if (fd < 0)
		return NULL;
	image = fstat(fd, &st) ? NULL : symbol_image__new(facts, (u64)st.st_blocks * 512);
	if (!image) {
		close(fd);
		return NULL;
	}
	image->file.fd = fd;
	return share(image);
}
