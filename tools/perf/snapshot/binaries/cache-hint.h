/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_BINARIES_CACHE_HINT_H
#define __PERF_SNAPSHOT_BINARIES_CACHE_HINT_H

#include <stddef.h>

struct perf_session;

/* Lines of a snapshot's header. The second is followed by a folder. */
#define SNAPSHOT_LINE		"snapshot : "
#define SNAPSHOT_CACHE_LINE	"cache of binaries : "

void cache_hint__read(const struct perf_session *session);

/* Each stands in where the reader's own cache has no entry. The first frees or returns @link. */
char *cache_hint__link(char *link, const char *build_id);
char *cache_hint__kallsyms(const char *build_id, char *path, size_t size);

/* Before an external command runs. Exits if 'perf archive' would pack nothing of a snapshot's. */
void cache_hint__before_command(const char **argv);

#endif /* __PERF_SNAPSHOT_BINARIES_CACHE_HINT_H */
