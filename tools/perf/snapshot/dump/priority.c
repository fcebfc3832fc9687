// SPDX-License-Identifier: GPL-2.0
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>
#include "snapshot/dump/priority.h"

/* From linux/ioprio.h, which older headers lack. */
#define IOPRIO_THREAD	1
#define IOPRIO_IDLE	(3 << 13)

/* Nice 19, and not SCHED_IDLE: beside busy tasks, that would get only a fifth as much CPU time. */
void priority__lower(pid_t tid)
{
	struct sched_param param = {};

	syscall(SYS_ioprio_set, IOPRIO_THREAD, tid, IOPRIO_IDLE);
	sched_setscheduler(tid, SCHED_BATCH, &param);
	setpriority(PRIO_PROCESS, tid, 19);
}

void priority__restore(pid_t tid)
{
	setpriority(PRIO_PROCESS, tid, getpriority(PRIO_PROCESS, 0));
	syscall(SYS_ioprio_set, IOPRIO_THREAD, tid, syscall(SYS_ioprio_get, IOPRIO_THREAD, 0));
}
