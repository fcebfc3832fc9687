/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_SIGNALS_H
#define __PERF_SNAPSHOT_SIGNALS_H

#include <stdbool.h>
#include <sys/types.h>

/* Returns a descriptor that is readable when there are signals to collect. */
int snapshot_signals__catch(void);
void snapshot_signals__chain(pid_t workload);
void snapshot_signals__collect(unsigned int *takes, bool *dump);
bool snapshot_signals__exec_failed(void);
/* "killed" or "failed", if the workload has ended so and was not asked to. Else NULL. */
const char *snapshot_signals__workload_fate(void);

#endif /* __PERF_SNAPSHOT_SIGNALS_H */
