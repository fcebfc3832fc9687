/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_SYMBOLS_H
#define __PERF_SNAPSHOT_SYMBOLS_H

#include <linux/types.h>
#include <stdbool.h>
#include <time.h>
#include "util/hashmap.h"
#include "util/strbuf.h"

struct cache_claims;
struct dump_setup;
struct mapping;
struct perf_record_mmap2;
struct view;

#define SYMBOLS_SEEN 1024

/* Sees to it that one dump's addresses resolve to the code that was sampled. */
struct dump_symbols {
	const struct dump_setup	*setup;
	struct cache_claims	*claims;
	/* struct used_binary by struct binary. */
	struct hashmap		binaries;
	struct timespec		deadline;
	bool			kernel_hit, vdso_hit, user_stacks;
	/* Saves looking up the same page of an address space again. */
	struct {
		const struct mapping	*maps;
		u64			page;
	} seen[SYMBOLS_SEEN];

	/* The header's build-id section. */
	struct strbuf		build_ids;
	/* Sampled binaries that are not in the cache, and the first of them with the reason. */
	unsigned int		nr_unsaved;
	char			why_unsaved[256];
};

struct dump_symbols *dump_symbols__new(const struct dump_setup *setup, struct cache_claims *claims);
void dump_symbols__delete(struct dump_symbols *symbols);
int dump_symbols__save(struct dump_symbols *symbols, const struct view *view);
void dump_symbols__describe(struct dump_symbols *symbols, const struct mapping *map,
			    struct perf_record_mmap2 *record);

#endif /* __PERF_SNAPSHOT_SYMBOLS_H */
