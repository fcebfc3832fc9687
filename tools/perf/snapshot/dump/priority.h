/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_DUMP_PRIORITY_H
#define __PERF_SNAPSHOT_DUMP_PRIORITY_H

#include <sys/types.h>

/* A thread's CPU and I/O priority. Restoring them, to the caller's, may take root. */
void priority__lower(pid_t tid);
void priority__restore(pid_t tid);

#endif /* __PERF_SNAPSHOT_DUMP_PRIORITY_H */
