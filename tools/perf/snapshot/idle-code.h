/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lets go of the read-only pages of perf and its libraries. Most served only the start or a dump,
 * and would be held for weeks. Those that are still in use come back from the page cache.
 */
#ifndef __PERF_SNAPSHOT_IDLE_CODE_H
#define __PERF_SNAPSHOT_IDLE_CODE_H

void idle_code__release(void);

#endif /* __PERF_SNAPSHOT_IDLE_CODE_H */
