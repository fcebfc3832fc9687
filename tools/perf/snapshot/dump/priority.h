/* SPDX-License-Identifier: GPL-2.0 */
/* Sets the CPU and I/O priority of a dump's thread. Any thread may call these. */
#ifndef __PERF_SNAPSHOT_DUMP_PRIORITY_H
#define __PERF_SNAPSHOT_DUMP_PRIORITY_H

#include <sys/types.h>

void priority__lower(pid_t tid);
/* Gives the thread the caller's priorities. That may take root, and else does nothing. */
void priority__restore(pid_t tid);

#endif /* __PERF_SNAPSHOT_DUMP_PRIORITY_H */
