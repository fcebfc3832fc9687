/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_DUMP_SYMBOLS_H
#define __PERF_SNAPSHOT_DUMP_SYMBOLS_H

#include "snapshot/dump/config.h"
#include "snapshot/history/history.h"

/* Sampled binaries that did not get into the cache, and the first one's name with the reason. */
struct unsaved {
	unsigned int	nr;
	char		example[256];
};

/* Sees to it that one dump's addresses resolve to the code that was sampled. */
struct dump_symbols {
	const struct dump_config	*config;
	struct cache_refs	*refs;
	/* struct used_binary by struct binary; and one for each path and version, by itself. */
	struct hashmap		by_binary, distinct;
	bool			kernel_hit, vdso_hit;

	/* The header's build-id section. */
	struct strbuf		build_ids;
	struct unsaved		unsaved;
};

void dump_symbols__init(struct dump_symbols *symbols, const struct dump_config *config,
			struct cache_refs *refs);
void dump_symbols__exit(struct dump_symbols *symbols);
int dump_symbols__save(struct dump_symbols *symbols, const struct view *view);
bool dump_symbols__describe(struct dump_symbols *symbols, const struct map_note *note,
			    struct perf_record_mmap2 *record);

#endif /* __PERF_SNAPSHOT_DUMP_SYMBOLS_H */
