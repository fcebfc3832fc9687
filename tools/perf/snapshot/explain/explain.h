/* SPDX-License-Identifier: GPL-2.0 */
/* perf snapshot explain, once its options are parsed: says what changed in a file, and when. */
#ifndef __PERF_SNAPSHOT_EXPLAIN_EXPLAIN_H
#define __PERF_SNAPSHOT_EXPLAIN_EXPLAIN_H

#include <stdbool.h>

/* With @force it reads a file of another user. Returns the exit status. */
int snapshot__explain(const char *path, bool json, bool force);

#endif /* __PERF_SNAPSHOT_EXPLAIN_EXPLAIN_H */
