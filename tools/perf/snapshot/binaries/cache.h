/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_CACHE_H
#define __PERF_SNAPSHOT_CACHE_H

#include <linux/types.h>
#include <stdbool.h>

struct binary_facts;
struct build_id;
struct cache_claims;
struct file_version;

/* What to put into perf's build-id cache. */
struct cache_source {
	int				fd;
	/* If set, the copy counts only if @fd still matches it afterwards. */
	const struct file_version	*version;
	/* Bytes to leave free on the disk, for the snapshot itself. */
	u64				reserve;
	/* So the files beside its path belong to this version. */
	bool				at_its_path;
	/* NULL for the kernel's entries, which stay. */
	struct cache_claims		*claims;
};

int cache__scratch_copy(int fd);
int cache__add_binary(const char *path, const struct binary_facts *facts,
		      const struct cache_source *source, char **copy_path);
int cache__add_kernel(const struct build_id *build_id, u64 reserve);
int cache__add_vdso(const struct build_id *build_id, u64 reserve);
int vdso__read_build_id(struct build_id *build_id);

#endif /* __PERF_SNAPSHOT_CACHE_H */
