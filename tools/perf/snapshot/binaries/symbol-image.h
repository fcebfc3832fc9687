/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_BINARIES_SYMBOL_IMAGE_H
#define __PERF_SNAPSHOT_BINARIES_SYMBOL_IMAGE_H

#include <libelf.h>
#include "snapshot/binaries/binary.h"

/* The symbols of one binary, which outlive whatever happens to its file. */
struct symbol_image {
	/* A nameless file with holes, and the space that it takes. */
	int			fd;
	u64			size;

	/* The rest is image.c's. */
	bool			on_disk;
	unsigned int		refs;
	struct build_id		build_id;
	struct file_version	version;
	struct list_head	node;
	struct fs_job		closing;
};

void symbol_images__init(unsigned long max_open, bool unwind);
/* Sets the memory that they may have, and returns what they have. */
u64 symbol_images__allow(u64 memory);

/* For a worker. NULL if there is no room, or if the file changes meanwhile. */
struct symbol_image *symbol_image__get(Elf *elf, int fd, const struct binary_facts *facts);
/* Never waits. */
void symbol_image__put(struct symbol_image *image);

#endif /* __PERF_SNAPSHOT_BINARIES_SYMBOL_IMAGE_H */
