/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_CACHE_H
#define __PERF_SNAPSHOT_CACHE_H

#include <linux/types.h>
#include <stdbool.h>

struct binary_facts;
struct binary_reader;
struct build_id;
struct cache_refs;

/* A binary to put into perf's build-id cache. */
struct cached_binary {
	const char			*path;
	const struct binary_facts	*facts;
	/* For the whole of it. Without one, the symbols in @facts must do. */
	struct binary_reader		*reader;
	int				why_no_reader;
	/* So the files beside its path belong to this version. */
	bool				at_its_path;
	/* Bytes to leave free on the disk, for the snapshot itself. */
	u64				reserve;
	struct cache_refs		*refs;
};

int binary_cache__open_scratch(u64 size);
int binary_cache__add_binary(const struct cached_binary *binary, char **copy_path);
int binary_cache__add_kernel(const struct build_id *build_id, u64 reserve);
int binary_cache__add_vdso(const struct build_id *build_id, u64 reserve);
int vdso__read_build_id(struct build_id *build_id);

#endif /* __PERF_SNAPSHOT_CACHE_H */
