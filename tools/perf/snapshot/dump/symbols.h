/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_DUMP_SYMBOLS_H
#define __PERF_SNAPSHOT_DUMP_SYMBOLS_H

#include <linux/types.h>
#include <stdbool.h>
#include "util/hashmap.h"
#include "util/strbuf.h"

struct cache_refs;
struct dump_config;
struct map_note;
struct perf_record_mmap2;
struct view;

/* Sees to it that one dump's addresses resolve to the code that was sampled. */
struct dump_symbols {
	const struct dump_config	*config;
	struct cache_refs	*refs;
	/* struct used_binary by struct binary; and one for each path and version, by itself. */
	struct hashmap		by_binary, distinct;
	bool			kernel_hit, vdso_hit;

	/* The header's build-id section. */
	struct strbuf		build_ids;
	/* Sampled binaries that are not in the cache, and the first of them with the reason. */
	unsigned int		nr_unsaved;
	char			why_unsaved[256];
};

struct dump_symbols *dump_symbols__new(const struct dump_config *config, struct cache_refs *refs);
void dump_symbols__delete(struct dump_symbols *symbols);
int dump_symbols__save(struct dump_symbols *symbols, const struct view *view);
bool dump_symbols__describe(struct dump_symbols *symbols, const struct map_note *note,
			    struct perf_record_mmap2 *record);

#endif /* __PERF_SNAPSHOT_DUMP_SYMBOLS_H */
