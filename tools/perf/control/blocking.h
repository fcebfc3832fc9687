/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A pipe on which the main thread waits in read() itself. That saves each command a system call
 * and a timer, beside a wait in the event loop. There is at most one at a time.
 */
#ifndef __PERF_CONTROL_BLOCKING_H
#define __PERF_CONTROL_BLOCKING_H

#include <linux/types.h>

/* Returns a descriptor of its own for the pipe or FIFO @fd, or -1 if there can be none. */
int blocking_pipe__open(int fd);
void blocking_pipe__close(void);

/* For a signal handler with SA_RESTART: the read under way, or the next one, does not wait. */
void blocking_pipe__interrupt(void);
/* Has it interrupted at this time of CLOCK_MONOTONIC. It is free if the time is the last one. */
void blocking_pipe__set_deadline(u64 deadline);
/* Lets reads wait again. Afterwards, look at the clock and at what the handlers have noted. */
void blocking_pipe__resume(void);

#endif /* __PERF_CONTROL_BLOCKING_H */
