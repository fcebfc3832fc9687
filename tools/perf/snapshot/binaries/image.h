/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_IMAGE_H
#define __PERF_SNAPSHOT_IMAGE_H

#include <libelf.h>
#include "snapshot/binaries/binary.h"

/* The symbols of one binary, which outlive whatever happens to its file. */
struct image {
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

void images__init(unsigned long max_open, bool unwind);
/* Sets the memory that they may have, and returns what they have. */
u64 images__allow(u64 memory);

/* For a worker. NULL if there is no room, or if the file changes meanwhile. */
struct image *image__get(Elf *elf, int fd, const struct binary_facts *facts);
/* Never waits. */
void image__put(struct image *image);

#endif /* __PERF_SNAPSHOT_IMAGE_H */
