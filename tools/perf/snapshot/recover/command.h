/* SPDX-License-Identifier: GPL-2.0 */
/* perf snapshot recover: its options, and its choice among the stores of dead recorders. */
#ifndef __PERF_SNAPSHOT_RECOVER_COMMAND_H
#define __PERF_SNAPSHOT_RECOVER_COMMAND_H

/* Returns the exit status. */
int snapshot_recover(int argc, const char **argv);

#endif /* __PERF_SNAPSHOT_RECOVER_COMMAND_H */
