/* SPDX-License-Identifier: GPL-2.0 */
/* The end of a recorder's socket that perf snapshot and perf daemon use. These calls block. */
#ifndef __PERF_SNAPSHOT_IPC_CLIENT_H
#define __PERF_SNAPSHOT_IPC_CLIENT_H

#include "snapshot/ipc/protocol.h"

/* With @pid 0, asks the only recorder running. Prints the answer; returns the exit status. */
int snapshot_client__ask(int pid, const char *verb, int argc, const char **argv);

/*
 * Prints nothing. Returns 0 or a negative errno: -ESRCH if @pid is no recorder of
 * this user's with a queue, and -ETIMEDOUT if it does not answer within two seconds.
 */
int snapshot_client__summary(int pid, struct queue_summary *summary);

#endif /* __PERF_SNAPSHOT_IPC_CLIENT_H */
