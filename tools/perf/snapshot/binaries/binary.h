/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_BINARY_H
#define __PERF_SNAPSHOT_BINARY_H

#include <linux/list.h>
#include <linux/types.h>
#include <stdbool.h>
#include "snapshot/binaries/workers.h"
#include "snapshot/history/files.h"
#include "util/build-id.h"

#define DELETED_SUFFIX " (deleted)"

struct symbol_image;

/* Changes whenever a file's contents do. */
struct file_version {
	u64	dev, ino, size, mtime, ctime;
};

/* A mapping, and when its contents were first needed. Times are by the recorder's clock. */
struct binary_user {
	u32		pid, ancestor;
	unsigned long	mapping_id;
	u64		start, end;
	u64		mapped, needed;
};

/* How to find a mapped file. */
struct binary_place {
	const char		*path;
	struct file_id		id;
	/* It is known that no other file has this id. */
	bool			unique;
	struct binary_user	user;
};

/* What a look at the file found. */
struct binary_facts {
	/* -ESTALE if it was deleted or replaced by then, and -ENOEXEC if it is no ELF file. */
	int			err;
	struct build_id		build_id;
	struct file_version	version;
	/* Its symbols, if there was room for them. */
	struct symbol_image		*image;

	/* When it last changed. Its time stamps may be early by @margin. */
	u64			changed, margin;
	/* The place's own user has these contents, whatever the time stamps say. */
	bool			proven;
	/* On overlayfs, a write makes a copy, which older mappings do not see. */
	bool			copies_on_write;
	/* Its id was found to fit no other file. */
	bool			unique;
	/* Its file system has a server, which may stop answering. */
	bool			remote;
};

/* One look at a mapped file, for the mappings that refer to it. */
struct binary {
	/* The recorder's thread only. */
	unsigned int		refs;
	struct mapped_file	*file;
	struct list_head	node;
	u64			submitted_at;

	/* The worker's once it is submitted. Fixed, and for any thread to read, once it is done. */
	struct fs_job		job;
	struct binary_place	place;
	struct binary_facts	facts;
	/* The mappings that it is for. Afterwards, those that needed a proof and have one. */
	struct binary_user	*users;
	unsigned int		nr_users;
};

/* Whether a mapping had the contents that were found, between these two of its samples. */
static inline bool binary_facts__hold_for(const struct binary_facts *facts, u64 mapped,
					  u64 first_hit, u64 last_hit)
{
	return facts->changed <= (facts->copies_on_write ? mapped : first_hit) &&
	       facts->changed + facts->margin <= last_hit;
}

static inline bool binary__is_proven_for(const struct binary *binary, unsigned long mapping_id)
{
	for (unsigned int i = 0; i < binary->nr_users; i++) {
		if (binary->users[i].mapping_id == mapping_id)
			return true;
	}
	return false;
}

#endif /* __PERF_SNAPSHOT_BINARY_H */
