/* SPDX-License-Identifier: GPL-2.0 */
/* How a recorder's end looks to a supervisor, such as perf daemon. */
#ifndef __PERF_SNAPSHOT_IPC_EXIT_H
#define __PERF_SNAPSHOT_IPC_EXIT_H

/*
 * The exit status if a snapshot could not be written. It is above a shell's 128 plus
 * a signal, below systemd's own codes, and no errno that perf exits with.
 */
#define SNAPSHOT_EXIT_LOST	199

/* The last message before the count of snapshots, if all of -p, -t or -u has exited. */
#define SNAPSHOT_TARGET_ENDED	"the target has ended"

/* How the message starts that counts the snapshots which could not be written. */
#define SNAPSHOT_LEFT		"snapshots left for 'perf snapshot recover'"
#define SNAPSHOT_LOST		"snapshots lost, as they could not be written"

/* How the messages start that hold others' text, such as labels. They tell nothing of the end. */
#define SNAPSHOT_TAKE_LINE	"Take "
#define SNAPSHOT_EXEC_LINE	"the command for "

#endif /* __PERF_SNAPSHOT_IPC_EXIT_H */
