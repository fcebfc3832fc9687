/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Fills perf's build-id cache, on a dump's thread. build_id_cache__add() would not do: it goes
 * by path, where the binary may no longer be and a file system may hang, and it makes hard
 * links, which a later write in place spoils.
 *
 * For a binary that is gone, an entry has only the symbols, in the place where perf looks for
 * separate debug information. That leaves the binary's own place free for a later recording.
 */
#ifndef __PERF_SNAPSHOT_CACHE_H
#define __PERF_SNAPSHOT_CACHE_H

#include <linux/types.h>

struct binary_facts;
struct binary_reader;
struct build_id;
struct cache_refs;
struct strbuf;

/* A binary to put into perf's build-id cache. */
struct cached_binary {
	const char			*path;
	const struct binary_facts	*facts;
	/*
	 * Reads the whole file. If it is NULL, the symbols in @facts must do, and
	 * @why_no_reader has a negative errno.
	 */
	struct binary_reader		*reader;
	int				why_no_reader;
	/* It is still at its path, so a debug file beside that belongs to this version. */
	bool				at_its_path;
	/* Bytes to leave free on the disk, for the snapshot itself. */
	u64				reserve;
	struct cache_refs		*refs;
};

/*
 * These return 0 or a negative errno. If @copy_path is not NULL, it gets the absolute path
 * of a copy that has the binary's own base name. A binary without a build id is found only that
 * way.
 */
int binary_cache__add_binary(const struct cached_binary *binary, char **copy_path);
/* @name is DSO__NAME_KALLSYMS or DSO__NAME_VDSO. */
int binary_cache__add_kernel(const char *name, const struct build_id *build_id, u64 reserve,
			     struct cache_refs *refs);
/* @image is an ELF file with the symbols of generated code. */
int binary_cache__add_generated(const struct strbuf *image, const struct build_id *build_id,
				struct cache_refs *refs, u64 reserve);

/* Leaves @build_id as it is if the vDSO has none, or cannot be read. */
void vdso__read_build_id(struct build_id *build_id);

#endif /* __PERF_SNAPSHOT_CACHE_H */
