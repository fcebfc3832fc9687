/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Leads the tools that read a snapshot to its binaries. The recorder may have had another
 * build-id cache than they have, as under perf daemon. The file's header names that cache, and
 * a session's folder that has been moved still has it beside the file.
 *
 * patches/snapshot-cache.cocci calls these. Only cache_hint__read() changes state.
 */
#ifndef __PERF_SNAPSHOT_BINARIES_CACHE_HINT_H
#define __PERF_SNAPSHOT_BINARIES_CACHE_HINT_H

#include <stddef.h>

struct perf_session;

/* If the session's file is a snapshot, remembers the caches that it may have used. */
void cache_hint__read(const struct perf_session *session);

/*
 * These two try those caches where the reader's own has no entry. The first returns @link, or
 * frees it and returns another. The second returns @path, or NULL.
 */
char *cache_hint__link(char *link, const char *build_id);
char *cache_hint__kallsyms(const char *build_id, char *path, size_t size);

/* Before an external command runs. Exits if 'perf archive' would pack nothing of a snapshot's. */
void cache_hint__before_command(const char **argv);

#endif /* __PERF_SNAPSHOT_BINARIES_CACHE_HINT_H */
