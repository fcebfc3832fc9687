/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_FILES_H
#define __PERF_SNAPSHOT_FILES_H

#include <linux/types.h>
#include <stdbool.h>
#include "util/hashmap.h"

struct binary;
struct budget;
struct perf_record_mmap2;

/* What a mapping maps, shared by all mappings of the same contents. */
struct mapped_file {
	unsigned int	refs;
	u32		maj, min;
	u64		ino, ino_generation;
	/* Set once it is mapped as code; the dump thread may be reading it. */
	struct binary	*binary;
	char		name[];
};

/* Someone who keeps hold of the contents of executable files. */
struct file_holder {
	struct binary *(*hold)(struct file_holder *holder, const struct perf_record_mmap2 *map,
			       u64 time);
	/* False if the file has been rewritten, so that @map maps other contents. */
	bool (*share)(struct file_holder *holder, struct binary *binary,
		      const struct perf_record_mmap2 *map, u64 time);
	void (*release)(struct file_holder *holder, struct binary *binary);
};

struct mapped_files {
	struct hashmap		current;
	struct budget		*budget;
	struct file_holder	*holder;
};

void mapped_files__init(struct mapped_files *files, struct budget *budget,
			struct file_holder *holder);
void mapped_files__exit(struct mapped_files *files);
struct mapped_file *mapped_files__get(struct mapped_files *files,
				      const struct perf_record_mmap2 *map, u64 time);
void mapped_files__put(struct mapped_files *files, struct mapped_file *file);

static inline struct binary *mapped_file__binary(const struct mapped_file *file)
{
	return __atomic_load_n(&file->binary, __ATOMIC_ACQUIRE);
}

#endif /* __PERF_SNAPSHOT_FILES_H */
