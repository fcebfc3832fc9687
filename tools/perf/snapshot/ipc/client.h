/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_IPC_CLIENT_H
#define __PERF_SNAPSHOT_IPC_CLIENT_H

#include <linux/types.h>

/* With @pid 0, asks the only recorder running. Prints the answer; returns the exit status. */
int snapshot_client__ask(int pid, const char *verb, int argc, const char **argv);

struct queue_summary {
	u64	queued, length, taken, written, refused, write_errors;
};

/* Prints nothing. Returns -ESRCH if @pid is no recorder of this user's with a queue. */
int snapshot_client__summary(int pid, struct queue_summary *summary);

#endif /* __PERF_SNAPSHOT_IPC_CLIENT_H */
