/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The types that say which contents a mapped file had, and for which mappings that is certain.
 * A file can be replaced or rewritten at any time, and a report must never use the wrong
 * symbols.
 */
#ifndef __PERF_SNAPSHOT_BINARY_H
#define __PERF_SNAPSHOT_BINARY_H

#include <time.h>
#include "snapshot/binaries/workers.h"
#include "snapshot/history/files.h"
#include "util/build-id.h"

#define DELETED_SUFFIX " (deleted)"
#define BINARY_MAX_USERS 256

struct symbol_image;

/* The fields of stat() that change whenever a file's contents do. */
struct file_version {
	u64	dev, ino, size, mtime, ctime;
};

/*
 * A mapping that uses a binary. Its times, by the samples' clock, are when it was made and when
 * its contents were first needed. @ancestor is that of struct process.
 */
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

/* What an inspection of the file found. */
struct binary_facts {
	/* -ESTALE if it was deleted or replaced by then, and -ENOEXEC if it is no ELF file. */
	int			err;
	struct build_id		build_id;
	struct file_version	version;
	/* Its symbols, if there was room for them. */
	struct symbol_image	*image;

	/* When it last changed. Its time stamps may be early by @margin. */
	u64			changed, margin;
	/* The place's @user certainly has these contents, whatever the time stamps say. */
	bool			proven;
	/* On overlayfs, a write makes a copy, which older mappings do not see. */
	bool			copies_on_write;
	/* Its id was found to fit no other file. */
	bool			unique;
	/* Its file system has a server, which may stop answering. */
	bool			remote;
};

/* One inspection of a mapped file, shared by the mappings that refer to it. */
struct binary {
	/* Main thread only. */
	unsigned int		refs;
	struct mapped_file	*file;
	struct list_head	node;
	u64			submitted_at;
	/* Its entry in the store, once its job is done. */
	u32			stored;

	/*
	 * A worker owns these once the job is submitted. When it is done, any thread may read
	 * them.
	 */
	struct fs_job		job;
	struct binary_place	place;
	struct binary_facts	facts;
	/*
	 * The mappings that it is for. Once it is done, only those for which the time stamps
	 * left doubt, and whose process proved to have these contents.
	 */
	struct binary_user	*users;
	unsigned int		nr_users;

	/* Copies of what the job needs, since one that hangs outlives the recorder. */
	clockid_t		clock;
	bool			keep_symbols;
	char			path[];
};

/*
 * Whether the time stamps show that a mapping, made at @mapped, had the contents that were
 * found during its samples from @first_hit to @last_hit.
 */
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
