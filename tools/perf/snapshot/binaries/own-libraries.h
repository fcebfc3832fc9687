/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The libraries that the recorder itself runs on, such as libc. A new hard link moves a file's
 * ctime, and each perf record makes one to libc, in its build-id cache. For these files that
 * leaves no doubt about the contents: the recorder would not have survived a change of those.
 */
#ifndef __PERF_SNAPSHOT_BINARIES_OWN_LIBRARIES_H
#define __PERF_SNAPSHOT_BINARIES_OWN_LIBRARIES_H

#include <stdbool.h>

struct stat;

/* At start-up, before any worker runs. */
void own_libraries__note(void);
/* For any thread: whether the file is one of them, with the size and the mtime that it had. */
bool own_libraries__have(const struct stat *st);

#endif /* __PERF_SNAPSHOT_BINARIES_OWN_LIBRARIES_H */
