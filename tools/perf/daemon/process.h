/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Starts, signals and observes the perf record process of a session. session.c decides
 * what is done when, and the unit tests put a simulated process in the place of this one.
 */
#ifndef __PERF_DAEMON_PROCESS_H
#define __PERF_DAEMON_PROCESS_H

#include <linux/types.h>
#include <stdbool.h>

/* What a process has done since it started. */
struct process_work {
	u64	cpu_ticks, bytes_written;
};

/* Runs "@perf record @words" in @folder. Returns the pid, or an error as folder.h has them. */
int process__start(const char *perf, const char *folder, char **words);
/* As kill(). The process leads a group of its own, which has its workload too. */
void process__signal(int pid, int signo);

/* Writes "stop" to the control FIFO. Returns the FIFO's descriptor, or -1 if that fails. */
int process__send_stop(const char *folder);
/* Closes that descriptor. Returns whether the command had been read. */
bool process__close_control(int fd);

struct process_work process__work(int pid);
/* Whether any thread is runnable or in an uninterruptible sleep. */
bool process__waits_for_disk_or_cpu(int pid);

#endif /* __PERF_DAEMON_PROCESS_H */
