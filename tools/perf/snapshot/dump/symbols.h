/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Makes sure that a dump's addresses resolve to the code that was sampled. It puts the binaries
 * that the samples need into the build-id cache, and names them in the MMAP2 records. For a
 * dump's thread.
 */
#ifndef __PERF_SNAPSHOT_DUMP_SYMBOLS_H
#define __PERF_SNAPSHOT_DUMP_SYMBOLS_H

#include "snapshot/dump/config.h"
#include "snapshot/history/history.h"

/* Sampled binaries that did not get into the cache, and the first one's name with the reason. */
struct unsaved {
	unsigned int	nr;
	char		example[256];
};

struct dump_symbols {
	const struct dump_config *config;
	struct cache_refs	*refs;
	/*
	 * Both hold struct used_binary: by its struct binary, and once for each path and
	 * version.
	 */
	struct hashmap		by_binary, distinct;
	bool			kernel_hit, vdso_hit;
	/* The room on disk that the cache must leave for the snapshot's own file. */
	u64			reserve;

	/* The header's build-id section. */
	struct strbuf		build_ids;
	struct unsaved		unsaved;
};

void dump_symbols__init(struct dump_symbols *symbols, const struct dump_config *config,
			struct cache_refs *refs);
void dump_symbols__exit(struct dump_symbols *symbols);
/* Saves what @view needs. Returns 0 or -ENOMEM; a binary that fails only counts as unsaved. */
int dump_symbols__save(struct dump_symbols *symbols, const struct view *view);
/*
 * The replay's describe(). No symbols are better than another binary's, so a mapping whose
 * contents are in doubt is marked as deleted.
 */
bool dump_symbols__describe(struct dump_symbols *symbols, const struct map_note *note,
			    struct perf_record_mmap2 *record);

/* For other sources of symbols. The first does nothing if @err is 0. */
void dump_symbols__count_unsaved(struct dump_symbols *symbols, const char *name, int err);
/* Adds to the header's build-id section. Returns 0 or -ENOMEM. */
int dump_symbols__list(struct dump_symbols *symbols, const char *name,
		       const struct build_id *build_id, u16 cpumode);
void mmap2__set_build_id(struct perf_record_mmap2 *record, const struct build_id *build_id);

#endif /* __PERF_SNAPSHOT_DUMP_SYMBOLS_H */
