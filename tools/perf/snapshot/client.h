/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_CLIENT_H
#define __PERF_SNAPSHOT_CLIENT_H

/* With @pid 0, asks the only recorder running. Prints the answer; returns the exit status. */
int snapshot_client__ask(int pid, const char *verb, int argc, const char **argv);

#endif /* __PERF_SNAPSHOT_CLIENT_H */
