/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_BINARY_H
#define __PERF_SNAPSHOT_BINARY_H

#include <linux/list.h>
#include <linux/types.h>
#include <stdbool.h>
#include <time.h>
#include "util/build-id.h"

#define DELETED_SUFFIX " (deleted)"

enum binary_state {
	BINARY__PENDING,
	BINARY__KNOWN,
	/* Deleted or replaced before we got to it. */
	BINARY__GONE,
	/* Unreadable, or no ELF file: there is nothing to add to the kernel's record. */
	BINARY__OPAQUE,
};

struct file_version {
	u64	dev, ino, size, mtime;
};

/* What was found out about a binary. */
struct binary_facts {
	enum binary_state	state;
	struct build_id		build_id;
	struct file_version	version;
	/* Mappings from before this time were of earlier contents. */
	u64			valid_from;
};

/* One version of a file that was mapped as code. */
struct binary {
	/* How to find it. Fixed once it is handed to the keeper's thread. */
	u64			ino, ino_generation;
	u32			pid;
	u64			start, end;
	u64			first_mapped;

	/* The recorder's thread only. */
	bool			submitted;
	u64			checked_at;
	struct list_head	released;

	struct list_head	node;

	/* Written by the keeper's thread, under its lock. */
	struct binary_facts	facts;
	/* Open on the file, or on a copy of it, or -1. */
	int			fd;
	struct file_version	fd_version;
	bool			leased;
	/* Mappings from this time on are another binary's. */
	u64			retired_at;

	char			path[];
};

int binary__open(const struct binary *binary, clockid_t clock, u64 *valid_from);
void binary__identify(int fd, struct binary_facts *facts);
int binary__open_path(const char *path, struct file_version *version);
int binary__reopen(const char *path, const struct file_version *version);
int file_version__read(int fd, struct file_version *version);
bool file_version__matches(int fd, const struct file_version *version);

#endif /* __PERF_SNAPSHOT_BINARY_H */
