/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_HISTORY_FILES_H
#define __PERF_SNAPSHOT_HISTORY_FILES_H

#include <linux/list.h>
#include <linux/types.h>
#include <stdbool.h>
#include "util/hashmap.h"

struct binary;
struct budget;
struct mapping;
struct process;

/* A file as the kernel's records know it. Its contents may change meanwhile. */
struct file_id {
	u32	maj, min;
	u64	ino, ino_generation;
};

struct mapped_file {
	unsigned int	refs;
	/* It has been mapped as code, and is not just a process's memory. */
	bool		is_binary;
	struct file_id	id;
	/* The holder's: its latest look at the file, and until when @id fits no other file. */
	struct binary	*latest;
	u64		unique_until;
	const char	*name;
};

/* Someone who finds out what mappings of binaries contain, and keeps their symbols. */
struct binary_binder {
	/* Sees to it that @map has a binary, if memory allows. */
	void	(*bind)(struct binary_binder *binder, struct mapping *map,
			const struct process *process, u64 time);
	/* Take and drop a reference. A binary is opaque to history. */
	void	(*get)(struct binary *binary);
	void	(*put)(struct binary_binder *binder, struct binary *binary);
	/* To bind a mapping as soon as it is made, rather than when it is first sampled. */
	bool	eager;
	/* Set by mapped_files__init(). */
	struct budget *budget;
};

/* What all address spaces share. */
struct mapped_files {
	struct hashmap		current;
	struct budget		*budget;
	struct binary_binder	*binder;

	unsigned long		last_mapping_id;
	/* The address spaces that have extra mappings, and how many those are in all. */
	struct list_head	crowded;
	unsigned long		nr_evictable;
};

void mapped_files__init(struct mapped_files *files, struct budget *budget,
			struct binary_binder *binder);
struct mapped_file *mapped_files__get(struct mapped_files *files, const struct file_id *id,
				      const char *name, bool as_code);
void mapped_files__put(struct mapped_files *files, struct mapped_file *file);

bool mapped_file__is_jit_dump(const struct mapped_file *file);

#endif /* __PERF_SNAPSHOT_HISTORY_FILES_H */
