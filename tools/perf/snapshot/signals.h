/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The recorder's signals: SIGUSR2 takes a snapshot, SIGUSR1 dumps the queue, and the others
 * stop it. The handlers only count, and wake the main loop. They are handlers, and not a
 * signalfd, since the workload would inherit the blocked signals.
 */
#ifndef __PERF_SNAPSHOT_SIGNALS_H
#define __PERF_SNAPSHOT_SIGNALS_H

#include <stdbool.h>
#include <sys/types.h>

/*
 * Returns a descriptor that is readable when there are signals to collect, or a negative errno.
 * Call it early, so that a signal during the start-up is neither fatal nor lost.
 */
int snapshot_signals__catch(void);
/* Wraps perf record's handlers, once it has set them and forked the @workload, if any. */
void snapshot_signals__chain(pid_t workload);
/* Gives the number of takes, and whether a dump was asked for, since the last call. */
void snapshot_signals__collect(unsigned int *takes, bool *dump);
bool snapshot_signals__exec_failed(void);
/* "killed" or "failed", if the workload has ended so and was not asked to. Else NULL. */
const char *snapshot_signals__workload_fate(void);
/*
 * Ends the workload as perf record is about to, and waits for that. perf record's wait() takes
 * any child, but of those that have ended it takes the workload first.
 */
void snapshot_signals__end_workload(void);

#endif /* __PERF_SNAPSHOT_SIGNALS_H */
