/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Remembers what has been found out about each binary, for as long as perf has its dso. All of
 * it is keyed by offsets in the file. So processes share it, and no fork, exec or new mapping
 * can make it stale. Any thread may call these.
 */
#ifndef __PERF_UNWIND_BINARY_H
#define __PERF_UNWIND_BINARY_H

#include "unwind/debug-file.h"

struct map;
struct symbol;

enum site_kind {
	/* Data, or a file that is missing, or code that is in no file. */
	SITE_UNKNOWN,
	/* The binary has been replaced, so its tables are not those of the recorded code. */
	SITE_REPLACED,
	SITE_CODE,
};

/* One address in a binary. */
struct site {
	enum site_kind kind;
	struct symbol *symbol;
	/* NULL if the tables have none. */
	struct rule *rule;
};

/* Where a recorder gets tables from. After NULL, it is asked again the next time. */
struct code_source {
	struct code_file *(*open)(struct code_source *source, struct map *map);
};

/* The result is valid for as long as the caller holds @map. */
const struct site *binary__site(struct map *map, u64 ip);
/* The same, but with tables from @source, and no symbols. Do not use both on one dso. */
const struct site *binary__bare_site(struct map *map, u64 ip, struct code_source *source);
/*
 * As debug_file__visit_frames(), with the dso's debug file at @path. Returns false if we
 * cannot read that kind of file. @fn must not call into this module.
 */
bool binary__visit_frames(struct dso *dso, const char *path, u64 address, inline_frame_fn fn,
			  void *arg);
void binary__forget(struct dso *dso);

#endif /* __PERF_UNWIND_BINARY_H */
