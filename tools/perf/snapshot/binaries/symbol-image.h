/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Holds the symbols of sampled binaries until a dump needs them, once for each build. They are
 * in memory, under the cap. One that is too large for that goes to a nameless file in the
 * build-id cache. Any thread may call these.
 */
#ifndef __PERF_SNAPSHOT_BINARIES_SYMBOL_IMAGE_H
#define __PERF_SNAPSHOT_BINARIES_SYMBOL_IMAGE_H

#include <libelf.h>
#include "snapshot/binaries/binary.h"
#include "snapshot/store/side-files.h"

/* The symbols of one binary, which outlive whatever happens to its file. */
struct symbol_image {
	/* A file with holes, the space that it takes, and how a recovery finds it. */
	struct side_file	file;
	u64			size;
	struct stored_side_file	stored;

	/* The rest is private. */
	bool			on_disk;
	unsigned int		refs;
	struct build_id		build_id;
	struct file_version	version;
	struct list_head	node;
	struct fs_job		closing;
};

void symbol_images__init(unsigned long max_open, bool unwind);
/* Sets the bytes of memory that all images may take, and returns the bytes that they do take. */
u64 symbol_images__allow(u64 memory);

/* For a worker: finds or makes the image. NULL if there is no room, or if the file changes. */
struct symbol_image *symbol_image__get(Elf *elf, int fd, const struct binary_facts *facts);
/* For a recovery: the image that is in a dead recorder's folder, or NULL unless it is whole. */
struct symbol_image *symbol_image__recover(int dir_fd, const struct stored_side_file *stored,
					   const struct binary_facts *facts);
/* It never waits: a worker closes the file. @image may be NULL. */
void symbol_image__put(struct symbol_image *image);

#endif /* __PERF_SNAPSHOT_BINARIES_SYMBOL_IMAGE_H */
