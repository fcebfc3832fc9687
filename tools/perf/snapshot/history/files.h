/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The files that processes have mapped: one counted object for each, however many mappings it
 * has. Main thread only.
 */
#ifndef __PERF_SNAPSHOT_HISTORY_FILES_H
#define __PERF_SNAPSHOT_HISTORY_FILES_H

#include <linux/list.h>
#include <linux/types.h>
#include "util/hashmap.h"

struct binary;
struct budget;
struct crash_store;
struct mapping;
struct process;

/* A file as the kernel's records know it. Its contents may change meanwhile. */
struct file_id {
	u32	maj, min;
	u64	ino, ino_generation;
};

struct mapped_file {
	unsigned int	refs;
	/* It is on a disk, and has been mapped as code. */
	bool		is_binary;
	struct file_id	id;
	/* Its entry in the store, once a note has needed one. */
	u32		stored;
	/* For the binder: its latest inspection, and until when @id is known to be unique. */
	struct binary	*latest;
	u64		unique_until;
	const char	*name;
};

/*
 * How history tells the layer above which mappings are sampled. That layer finds out what their
 * files contain, and hangs the result on each mapping as a struct binary.
 */
struct binary_binder {
	/* Sets @map->binary, if memory allows. The contents were first needed at @time. */
	void	(*bind)(struct binary_binder *binder, struct mapping *map,
			const struct process *process, u64 time);
	/* Take and drop a reference. A binary is opaque to history. */
	void	(*get)(struct binary *binary);
	void	(*put)(struct binary_binder *binder, struct binary *binary);
	/* Bind a mapping as soon as it is made, and not only when it is first sampled. */
	bool	eager;
	/* Set by mapped_files__init(). */
	struct budget		*budget;
	struct crash_store	*crash;
};

/* What all address spaces share. */
struct mapped_files {
	/* The set of all struct mapped_file, keyed by id and name. */
	struct hashmap		current;
	struct budget		*budget;
	struct crash_store	*crash;
	struct binary_binder	*binder;

	unsigned long		last_mapping_id;
	/* The address spaces that have evictable spans, and the number of those spans in all. */
	struct list_head	crowded;
	unsigned long		nr_evictable;
};

void mapped_files__init(struct mapped_files *files, struct budget *budget,
			struct crash_store *crash, struct binary_binder *binder);
/* Finds or adds the file, and takes a reference. Returns NULL at the memory cap. */
struct mapped_file *mapped_files__get(struct mapped_files *files, const struct file_id *id,
				      const char *name, bool as_code);
void mapped_files__put(struct mapped_files *files, struct mapped_file *file);
/* Gives it an entry in the store, unless it has one. */
void mapped_file__store(struct mapped_file *file, struct crash_store *crash);

/* A runtime maps its jitdump file as code, only so that perf inject --jit learns the path. */
bool mapped_file__is_jit_dump(const struct mapped_file *file);

#endif /* __PERF_SNAPSHOT_HISTORY_FILES_H */
